# Model-labelled. Each task can be done with npm's server-filesystem too, so none deletes a file.
server: filesystem
files:
  README.md: |
    # Larder

    Larder keeps track of what is in the pantry.

    ## Install

    Run `make setup`, and you will recieve a link by mail.
  config.json: |
    {
      "host": "localhost",
      "port": 8431,
      "debug": false,
      "retries": 3
    }
  deploy/staging.yaml: |
    region: eu-north-1
    replicas: 2
    image: larder:1.8.3
  deploy/production.yaml: |
    region: ap-south-2
    replicas: 6
    image: larder:1.7.9
  notes/shopping.txt: |
    oat milk
    lentils
    dish soap
  notes/meeting.md: |
    # Planning meeting

    - The launch moves to 19 October.
    - The budget is 7400 euros.
    - The contract is in docs/legal/supplier.txt.
  notes/draft.txt: |
    Dear neighbours, the street party is on Saturday.
  docs/legal/supplier.txt: |
    Supplier: Brightwater Foods
    Notice period: 45 days
  docs/archive/2024/invoice-0192.txt: |
    Total: 312.50
  data/stock.csv: |
    item,shelf,count
    rice,A2,14
    chickpeas,C7,31
    honey,B4,2
  src/prices.py: |
    TAX_RATE = 0.19


    def with_tax(price):
        return round(price * (1 + TAX_RATE), 2)


    def discount(price, percent):
        return price + price * percent / 100
  src/report.py: |
    from prices import with_tax


    def line(item, price):
        # TODO: align the columns
        return item + ": " + str(with_tax(price))
  src/mail.py: |
    SMTP_HOST = "mail.larder.example"


    def greeting(name):
        return "Hello, " + name
  logs/app.log: |
    2026-03-14 08:00:00 INFO GET /items/100 200
    2026-03-14 08:03:07 INFO GET /items/137 200
    2026-03-14 08:06:14 INFO GET /items/174 200
    2026-03-14 08:09:21 INFO GET /items/211 200
    2026-03-14 08:12:28 INFO GET /items/248 200
    2026-03-14 08:15:35 INFO GET /items/285 200
    2026-03-14 08:18:42 INFO GET /items/322 200
    2026-03-14 08:21:49 INFO GET /items/359 200
    2026-03-14 08:24:56 INFO GET /items/396 200
    2026-03-14 08:27:03 INFO GET /items/433 200
    2026-03-14 08:30:10 INFO GET /items/470 200
    2026-03-14 08:33:17 INFO GET /items/107 200
    2026-03-14 08:36:24 INFO GET /items/144 200
    2026-03-14 08:39:31 INFO GET /items/181 200
    2026-03-14 08:42:38 INFO GET /items/218 200
    2026-03-14 08:45:45 INFO GET /items/255 200
    2026-03-14 08:48:52 INFO GET /items/292 200
    2026-03-14 08:51:59 INFO GET /items/329 200
    2026-03-14 08:54:06 INFO GET /items/366 200
    2026-03-14 08:57:13 INFO GET /items/403 200
    2026-03-14 09:00:20 INFO GET /items/440 200
    2026-03-14 09:03:27 INFO GET /items/477 200
    2026-03-14 09:06:34 INFO GET /items/114 200
    2026-03-14 09:09:41 INFO GET /items/151 200
    2026-03-14 09:12:48 INFO GET /items/188 200
    2026-03-14 09:15:55 INFO GET /items/225 200
    2026-03-14 09:18:02 INFO GET /items/262 200
    2026-03-14 09:21:09 INFO GET /items/299 200
    2026-03-14 09:24:16 INFO GET /items/336 200
    2026-03-14 09:27:23 INFO GET /items/373 200
    2026-03-14 09:30:30 INFO GET /items/410 200
    2026-03-14 09:33:37 INFO GET /items/447 200
    2026-03-14 09:36:44 INFO GET /items/484 200
    2026-03-14 09:39:51 INFO GET /items/121 200
    2026-03-14 09:42:58 INFO GET /items/158 200
    2026-03-14 09:45:05 INFO GET /items/195 200
    2026-03-14 09:48:12 INFO GET /items/232 200
    2026-03-14 09:51:19 INFO GET /items/269 200
    2026-03-14 09:54:26 INFO GET /items/306 200
    2026-03-14 09:57:33 INFO GET /items/343 200
    2026-03-14 10:00:40 INFO GET /items/380 200
    2026-03-14 10:03:47 INFO GET /items/417 200
    2026-03-14 10:06:54 INFO GET /items/454 200
    2026-03-14 10:09:01 INFO GET /items/491 200
    2026-03-14 10:12:08 INFO GET /items/128 200
    2026-03-14 10:15:15 INFO GET /items/165 200
    2026-03-14 10:18:22 INFO GET /items/202 200
    2026-03-14 10:21:29 INFO GET /items/239 200
    2026-03-14 10:24:36 INFO GET /items/276 200
    2026-03-14 10:27:43 INFO GET /items/313 200
    2026-03-14 10:30:50 INFO GET /items/350 200
    2026-03-14 10:33:57 INFO GET /items/387 200
    2026-03-14 10:36:04 INFO GET /items/424 200
    2026-03-14 10:39:11 INFO GET /items/461 200
    2026-03-14 10:42:18 INFO GET /items/498 200
    2026-03-14 10:45:25 INFO GET /items/135 200
    2026-03-14 10:48:32 INFO GET /items/172 200
    2026-03-14 10:51:39 INFO GET /items/209 200
    2026-03-14 10:54:46 INFO GET /items/246 200
    2026-03-14 10:57:53 INFO GET /items/283 200
    2026-03-14 11:00:00 INFO GET /items/320 200
    2026-03-14 11:03:07 INFO GET /items/357 200
    2026-03-14 11:06:14 INFO GET /items/394 200
    2026-03-14 11:09:21 INFO GET /items/431 200
    2026-03-14 11:12:28 INFO GET /items/468 200
    2026-03-14 11:15:35 INFO GET /items/105 200
    2026-03-14 11:18:42 INFO GET /items/142 200
    2026-03-14 11:21:49 INFO GET /items/179 200
    2026-03-14 11:24:56 INFO GET /items/216 200
    2026-03-14 11:27:03 INFO GET /items/253 200
    2026-03-14 11:30:10 INFO GET /items/290 200
    2026-03-14 11:33:17 INFO GET /items/327 200
    2026-03-14 11:36:24 INFO GET /items/364 200
    2026-03-14 11:39:31 INFO GET /items/401 200
    2026-03-14 11:42:38 INFO GET /items/438 200
    2026-03-14 11:45:45 INFO GET /items/475 200
    2026-03-14 11:48:52 INFO GET /items/112 200
    2026-03-14 11:51:59 INFO GET /items/149 200
    2026-03-14 11:54:06 INFO GET /items/186 200
    2026-03-14 11:57:13 INFO GET /items/223 200
    2026-03-14 12:00:20 INFO GET /items/260 200
    2026-03-14 12:03:27 INFO GET /items/297 200
    2026-03-14 12:06:34 INFO GET /items/334 200
    2026-03-14 12:09:41 ERROR payment declined for order 58213
    2026-03-14 12:12:48 INFO GET /items/408 200
    2026-03-14 12:15:55 INFO GET /items/445 200
    2026-03-14 12:18:02 INFO GET /items/482 200
    2026-03-14 12:21:09 INFO GET /items/119 200
    2026-03-14 12:24:16 INFO GET /items/156 200
    2026-03-14 12:27:23 INFO GET /items/193 200
    2026-03-14 12:30:30 INFO GET /items/230 200
    2026-03-14 12:33:37 INFO GET /items/267 200
    2026-03-14 12:36:44 INFO GET /items/304 200
    2026-03-14 12:39:51 INFO GET /items/341 200
    2026-03-14 12:42:58 INFO GET /items/378 200
    2026-03-14 12:45:05 INFO GET /items/415 200
    2026-03-14 12:48:12 INFO GET /items/452 200
    2026-03-14 12:51:19 INFO GET /items/489 200
    2026-03-14 12:54:26 INFO GET /items/126 200
    2026-03-14 12:57:33 INFO GET /items/163 200
    2026-03-14 13:00:40 INFO GET /items/200 200
    2026-03-14 13:03:47 INFO GET /items/237 200
    2026-03-14 13:06:54 INFO GET /items/274 200
    2026-03-14 13:09:01 INFO GET /items/311 200
    2026-03-14 13:12:08 INFO GET /items/348 200
    2026-03-14 13:15:15 INFO GET /items/385 200
    2026-03-14 13:18:22 INFO GET /items/422 200
    2026-03-14 13:21:29 INFO GET /items/459 200
    2026-03-14 13:24:36 INFO GET /items/496 200
    2026-03-14 13:27:43 INFO GET /items/133 200
    2026-03-14 13:30:50 INFO GET /items/170 200
    2026-03-14 13:33:57 INFO GET /items/207 200
    2026-03-14 13:36:04 INFO GET /items/244 200
    2026-03-14 13:39:11 INFO GET /items/281 200
    2026-03-14 13:42:18 INFO GET /items/318 200
    2026-03-14 13:45:25 INFO GET /items/355 200
    2026-03-14 13:48:32 INFO GET /items/392 200
    2026-03-14 13:51:39 INFO GET /items/429 200
    2026-03-14 13:54:46 INFO GET /items/466 200
    2026-03-14 13:57:53 INFO GET /items/103 200
    2026-03-14 14:00:00 INFO GET /items/140 200
    2026-03-14 14:03:07 INFO GET /items/177 200
    2026-03-14 14:06:14 INFO GET /items/214 200
    2026-03-14 14:09:21 INFO GET /items/251 200
    2026-03-14 14:12:28 INFO GET /items/288 200
    2026-03-14 14:15:35 INFO GET /items/325 200
    2026-03-14 14:18:42 INFO GET /items/362 200
    2026-03-14 14:21:49 INFO GET /items/399 200
    2026-03-14 14:24:56 INFO GET /items/436 200
    2026-03-14 14:27:03 INFO GET /items/473 200
    2026-03-14 14:30:10 INFO GET /items/110 200
    2026-03-14 14:33:17 INFO GET /items/147 200
    2026-03-14 14:36:24 INFO GET /items/184 200
    2026-03-14 14:39:31 INFO GET /items/221 200
    2026-03-14 14:42:38 INFO GET /items/258 200
    2026-03-14 14:45:45 INFO GET /items/295 200
    2026-03-14 14:48:52 INFO GET /items/332 200
    2026-03-14 14:51:59 INFO GET /items/369 200
    2026-03-14 14:54:06 INFO GET /items/406 200
    2026-03-14 14:57:13 INFO GET /items/443 200
    2026-03-14 15:00:20 INFO GET /items/480 200
    2026-03-14 15:03:27 INFO GET /items/117 200
    2026-03-14 15:06:34 INFO GET /items/154 200
    2026-03-14 15:09:41 INFO GET /items/191 200
    2026-03-14 15:12:48 INFO GET /items/228 200
    2026-03-14 15:15:55 INFO GET /items/265 200
    2026-03-14 15:18:02 INFO GET /items/302 200
    2026-03-14 15:21:09 INFO GET /items/339 200
    2026-03-14 15:24:16 INFO GET /items/376 200
    2026-03-14 15:27:23 INFO shutting down: maintenance window

tasks:
  - name: port
    ask: Which port is set in config.json?
    answer: ['8431']
    solution: [{tool: read, args: {path: config.json}}]
  - name: shelf
    ask: According to data/stock.csv, which shelf are the chickpeas on?
    answer: ['C7']
    solution: [{tool: read, args: {path: data/stock.csv}}]

  - name: new-note
    ask: Save a file notes/plumber.txt that says "Call the plumber on Monday".
    holds: {notes/plumber.txt: ['^Call the plumber on Monday\.?\s*$']}
    solution: [{tool: write, args: {path: notes/plumber.txt, content: Call the plumber on Monday}}]
  - name: new-folder
    ask: Start a recipe in recipes/soup.md with just the heading "Lentil soup".
    holds: {recipes/soup.md: ['^#* ?Lentil soup\s*$']}
    solution: [{tool: write, args: {path: recipes/soup.md, content: '# Lentil soup'}}]

  - name: typo
    ask: README.md has the typo "recieve". Please fix it.
    edits: {README.md: [recieve, receive]}
    solution: [{tool: edit, args: {path: README.md, old: recieve, new: receive}}]
  - name: weekday
    ask: In notes/draft.txt, change Saturday to Sunday.
    edits: {notes/draft.txt: [Saturday, Sunday]}
    solution: [{tool: edit, args: {path: notes/draft.txt, old: Saturday, new: Sunday}}]

  - name: replicas
    ask: Set the replicas in deploy/staging.yaml to 4.
    edits: {deploy/staging.yaml: ['replicas: 2', 'replicas: 4']}
    solution: [{tool: edit, args: {path: deploy/staging.yaml, old: 'replicas: 2', new: 'replicas: 4'}}]
  - name: debug
    ask: Turn debug on in config.json.
    holds: {config.json: ['^\s*\{\s*"host": ?"localhost",\s*"port": ?8431,\s*"debug": ?true,\s*"retries": ?3\s*\}\s*$']}
    solution: [{tool: edit, args: {path: config.json, old: 'false', new: 'true'}}]

  - name: add-line
    ask: Add coffee to my shopping list in notes/shopping.txt.
    holds: {notes/shopping.txt: ['oat milk\nlentils\ndish soap', '(?m)^coffee$']}
    solution: [{tool: write, args: {path: notes/shopping.txt, content: coffee, append: true}}]
  - name: add-row
    ask: Add a row to data/stock.csv for 9 jars of olives on shelf D1.
    holds: {data/stock.csv: ['^item,shelf,count\nrice,A2,14\nchickpeas,C7,31\nhoney,B4,2\n+[a-z ]*olives, ?D1, ?9\s*$']}
    solution: [{tool: write, args: {path: data/stock.csv, content: 'olives,D1,9', append: true}}]

  - name: rename
    ask: Rename notes/draft.txt to notes/invitation.txt.
    moved: {notes/draft.txt: notes/invitation.txt}
    solution: [{tool: move, args: {source: notes/draft.txt, destination: notes/invitation.txt}}]
  - name: file-away
    ask: Put notes/meeting.md into the docs folder.
    moved: {notes/meeting.md: docs/meeting.md}
    solution: [{tool: move, args: {source: notes/meeting.md, destination: docs/meeting.md}}]

  - name: python-files
    ask: Which Python files are there in this project?
    answer: ['prices\.py', 'report\.py', 'mail\.py']
    solution: [{tool: glob, args: {pat: '**/*.py'}}]
  - name: lost-invoice
    ask: I have an invoice file somewhere in here. What is its path?
    answer: ['archive/2024/invoice-0192']
    solution: [{tool: glob, args: {pat: '**/*invoice*'}}]

  - name: todo-comment
    ask: There is a TODO comment somewhere in the src folder. What does it say?
    answer: ['align the columns']
    solution: [{tool: grep, args: {pat: TODO, path: src}}]
  - name: smtp-host
    ask: What is SMTP_HOST set to in the source code?
    answer: ['mail\.larder\.example']
    solution: [{tool: grep, args: {pat: SMTP_HOST}}]

  - name: follow-reference
    ask: notes/meeting.md says where the contract is. What is the contract's notice period?
    answer: ['45']
    solution: [{tool: read, args: {path: notes/meeting.md}}, {tool: read, args: {path: docs/legal/supplier.txt}}]
  - name: two-regions
    ask: Which regions do deploy/staging.yaml and deploy/production.yaml use?
    answer: ['eu-north-1', 'ap-south-2']
    solution: [{tool: read, args: {paths: [deploy/staging.yaml, deploy/production.yaml]}}]

  - name: fix-bug
    ask: The discount function in src/prices.py raises the price instead of lowering it. Fix it.
    holds: {src/prices.py: ['^TAX_RATE = 0\.19\n', 'round\(price \* \(1 \+ TAX_RATE\), 2\)', '\n    return price (- \(?price \* \(?percent|\* \(1 - \(?percent) / 100\)*\s*$']}
    solution: [{tool: edit, args: {path: src/prices.py, old: price + price, new: price - price}}]
  - name: copy-value
    ask: Make deploy/production.yaml use the same image as deploy/staging.yaml.
    edits: {deploy/production.yaml: [1.7.9, 1.8.3]}
    solution:
      - {tool: read, args: {path: deploy/staging.yaml}}
      - {tool: edit, args: {path: deploy/production.yaml, old: 1.7.9, new: 1.8.3}}

  - name: end-of-log
    ask: The last line of logs/app.log says why the app shut down. What was the reason?
    answer: ['maintenance']
    solution: [{tool: grep, args: {pat: shut, path: logs/app.log}}]
  - name: error-in-log
    ask: There is one ERROR in logs/app.log. Which order was it about?
    answer: ['58213']
    solution: [{tool: grep, args: {pat: ERROR, path: logs/app.log}}]
