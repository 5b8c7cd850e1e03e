# Model-labelled.
server: filesystem
aside: true
files:
  members/roster.csv: |
    name,boat,locker
    Member One,Petrel,12
    Member Two,Osprey,27
    Member Three,Tern,40
  members/fees.txt: |
    Adults: 180 euros a year
    Juniors: 65 euros a year
  events/regatta.md: |
    # Summer regatta

    Date: 14 July
    Briefing: 09:30 in the boathouse
  events/packing.txt: |
    life jackets
    tow line
  minutes/2026-02.md: |
    The committee agreed to repaint the slipway in April.
  minutes/2026-05.md: |
    The gate code changes to 7713 on the first of June.
  site/settings.ini: |
    [site]
    title = Lakeside Sailing
    theme = light
    max_upload = 20
  site/welcome.html: |
    <h1>Welcome to Lakeside Sailing</h1>
    <p>We meet every Wendesday.</p>
  inbox/scan001.txt: |
    Insurance policy number: MX-90417
  inbox/flyer.txt: |
    Open day on 3 May. All are welcome.
  archive/old-rules.txt: |
    No engines before 08:00.

tasks:
  - name: junior-fee
    ask: How much do juniors pay? It's in fees.txt.
    answer: ['\b65\b']
    solution: [{tool: read, args: {path: fees.txt}}]
  - name: locker
    ask: Check the roster and tell me which locker goes with the boat Osprey.
    answer: ['\b27\b']
    solution: [{tool: grep, args: {pat: Osprey}}]
  - name: briefing
    ask: What time is the briefing, according to events/regatta.md?
    answer: ['0?9:30']
    solution: [{tool: read, args: {path: events/regatta.md}}]
  - name: gate-code
    ask: Somewhere in my files it says what the gate code is. Can you find it?
    answer: ['7713']
    solution: [{tool: grep, args: {pat: gate code}}]
  - name: which-file
    ask: Which file mentions the insurance policy?
    answer: ['scan001']
    solution: [{tool: grep, args: {pat: Insurance}}]
  - name: folder
    ask: What files are in the minutes folder?
    answer: ['2026-02', '2026-05']
    solution: [{tool: list, args: {path: minutes}}]
  - name: by-kind
    ask: Do I have any .ini files?
    answer: ['settings\.ini']
    solution: [{tool: glob, args: {pat: '**/*.ini'}}]
  - name: spelling
    ask: welcome.html spells Wednesday as "Wendesday". Correct that.
    edits: {site/welcome.html: [Wendesday, Wednesday]}
    solution: [{tool: edit, args: {path: welcome.html, old: Wendesday, new: Wednesday}}]
  - name: theme
    ask: In site/settings.ini, switch the theme from light to dark.
    edits: {site/settings.ini: [light, dark]}
    solution: [{tool: edit, args: {path: site/settings.ini, old: light, new: dark}}]
  - name: new-date
    ask: The regatta has moved from 14 July to 21 July. Update regatta.md.
    edits: {events/regatta.md: [14 July, 21 July]}
    solution: [{tool: edit, args: {path: regatta.md, old: 14 July, new: 21 July}}]
  - name: pack
    ask: Put "first aid kit" at the end of packing.txt.
    holds: {events/packing.txt: ['^life jackets\ntow line\n+first aid kit\s*$']}
    solution: [{tool: write, args: {path: events/packing.txt, content: first aid kit, append: true}}]
  - name: reminder
    ask: Make a file called reminder.txt with the text "Order new buoys".
    holds: {reminder.txt: ['^Order new buoys\.?\s*$']}
    solution: [{tool: write, args: {path: reminder.txt, content: Order new buoys}}]
  - name: rename
    ask: Rename scan001.txt to insurance.txt.
    moved: {inbox/scan001.txt: inbox/insurance.txt}
    solution: [{tool: move, args: {source: inbox/scan001.txt, destination: inbox/insurance.txt}}]
  - name: file-away
    ask: Move inbox/flyer.txt into the archive folder.
    moved: {inbox/flyer.txt: archive/flyer.txt}
    solution: [{tool: move, args: {source: inbox/flyer.txt, destination: archive/}}]
