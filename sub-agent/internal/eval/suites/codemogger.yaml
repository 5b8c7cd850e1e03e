# Model-labelled.
server: codemogger
files:
  auth/passwords.py: |
    import hashlib

    ROUNDS = 210000


    def derive_key(password, salt):
        """Hashes a password for storage."""
        return hashlib.pbkdf2_hmac("sha256", password.encode(), salt, ROUNDS)
  auth/sessions.py: |
    import time

    from auth.passwords import derive_key


    def is_stale(session):
        """Says whether a session has expired."""
        return time.time() - session.started > 5400


    def sign_in(user, password):
        return derive_key(password, user.salt) == user.key
  shop/basket.py: |
    from shop.postage import postage_for


    class Basket:
        def put(self, item):
            self.items.append(item)

        def grand_total(self):
            return sum(item.price for item in self.items) + postage_for(self.weight)
  shop/postage.py: |
    def postage_for(grams):
        """Works out the shipping cost of a parcel."""
        return 3.95 if grams < 2000 else 8.45

tasks:
  - name: by-purpose
    ask: Which function in this project hashes passwords?
    answer: ['derive_key']
    solution: [{tool: codemogger_search, args: {query: hash a password}}]
  - name: by-name
    ask: In which file is is_stale defined?
    answer: ['sessions\.py']
    solution: [{tool: codemogger_search, args: {query: is_stale}}]

  - name: methods
    ask: Which methods does the class in shop/basket.py have?
    answer: ['\bput\b', 'grand_total']
    solution: [{tool: codemogger_outline, args: {path: shop/basket.py}}]
  - name: caller
    ask: Which file calls postage_for?
    answer: ['basket\.py']
    solution: [{tool: codemogger_references, args: {name: postage_for}}]
