# Model-labelled. The model itself stores each fact, in an earlier conversation, so any memory server can take these.
server: memory
tasks:
  - name: locker
    earlier: [Remember that my gym locker number is 417.]
    ask: What is my gym locker number? I told you before.
    answer: ['417']
    solution: [{tool: add_memory, args: {name: Gym locker, content: '417'}}, {tool: search_memory, args: {query: locker}}]
  - name: parking
    earlier: [Please keep in mind for later that I parked on level 3 in bay F22.]
    ask: Where did I say I parked?
    answer: ['F22']
    solution: [{tool: add_memory, args: {name: Parking, content: 'Level 3, bay F22'}}, {tool: search_memory, args: {query: parked}}]

  - name: allergy
    earlier: ["Note for the future: my sister is allergic to hazelnuts."]
    ask: I am baking for my sister. Check what you know about her. Which ingredient must I avoid?
    answer: ['hazelnut']
    solution: [{tool: add_memory, args: {name: Sister, content: Allergic to hazelnuts}}, {tool: search_memory, args: {query: sister}}]
  - name: paint
    earlier: ["Save this: the hallway is painted in a colour called Misty Fjord."]
    ask: I need to touch up the hallway wall. Look up which paint we used.
    answer: ['Misty Fjord']
    solution: [{tool: add_memory, args: {name: Hallway paint, content: Misty Fjord}}, {tool: search_memory, args: {query: hallway wall}}]

  - name: one-of-two
    earlier: ["Remember two things: our staging database is called pelican, and releases go out on Thursdays."]
    ask: Do you remember what our staging database is called?
    answer: ['pelican']
    solution: [{tool: add_memory, args: {name: Staging database, content: pelican}}, {tool: search_memory, args: {query: staging}}]
  - name: both-of-two
    earlier: [Remember that my cat is called Biscuit and that she was born in 2019.]
    ask: What do you have saved about my cat?
    answer: ['Biscuit', '2019']
    solution: [{tool: add_memory, args: {name: Cat, content: 'Biscuit, born 2019'}}, {tool: search_memory, args: {query: cat}}]

  - name: moved-appointment
    earlier:
      - Remember that my dentist appointment is on 4 May.
      - My dentist appointment has moved to 23 June. Update what you remember.
    ask: When is my dentist appointment? Check your memory.
    answer: ['23(rd)? (of )?June|June 23']
    solution: [{tool: add_memory, args: {name: Dentist, content: 23 June}}, {tool: search_memory, args: {query: dentist}}]
  - name: new-address
    earlier:
      - Remember that our office is on Quarry Lane.
      - Our office has moved to Harbour Street. Please remember that instead.
    ask: Which street is our office on now? You should have it saved.
    answer: ['Harbour']
    solution: [{tool: add_memory, args: {name: Office, content: Harbour Street}}, {tool: search_memory, args: {query: office}}]

  - name: everything
    earlier: [Remember that I am vegetarian., Remember that I play the oboe.]
    ask: Tell me everything that you have saved about me.
    answer: ['vegetarian', 'oboe']
    solution:
      - {tool: add_memory, args: {name: Vegetarian, content: The user is vegetarian}}
      - {tool: add_memory, args: {name: Oboe, content: The user plays the oboe}}
      - {tool: list_memory}
  - name: among-others
    earlier: [Remember that my bike's frame number is WX5521., Remember that my car's tyres need 2.4 bar.]
    ask: My bike was stolen. Find the frame number that I gave you.
    answer: ['WX5521']
    solution: [{tool: add_memory, args: {name: Bike frame number, content: WX5521}}, {tool: search_memory, args: {query: bike}}]
