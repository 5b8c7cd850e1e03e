# Model-labelled.
server: codemogger
aside: true
files:
  src/fares.js: |
    const NIGHT_SURCHARGE = 2.5;

    // Works out what a trip costs.
    export function quote(kilometres, hour) {
      return kilometres * 1.2 + (hour >= 22 ? NIGHT_SURCHARGE : 0);
    }
  src/dispatch.js: |
    import { quote } from "./fares.js";
    import { haversine } from "./geo.js";

    export class Dispatcher {
      nearestCar(rider) {
        return this.cars.sort((a, b) => haversine(a, rider) - haversine(b, rider))[0];
      }

      confirmRide(ride) {
        return { ...ride, price: quote(ride.kilometres, ride.hour) };
      }
    }
  src/geo.js: |
    // Returns the distance between two points on the globe.
    export function haversine(a, b) {
      return Math.hypot(a.lat - b.lat, a.lon - b.lon) * 111;
    }

tasks:
  - name: by-purpose
    ask: What is the name of the function that measures the distance between two points?
    answer: ['haversine']
    solution: [{tool: codemogger_search, args: {query: distance between two points}}]
  - name: where
    ask: Where is confirmRide implemented?
    answer: ['dispatch\.js']
    solution: [{tool: codemogger_search, args: {query: confirmRide}}]
  - name: users
    ask: Who uses the quote function?
    answer: ['dispatch\.js|confirmRide']
    solution: [{tool: codemogger_references, args: {name: quote}}]
  - name: contents
    ask: List the methods in src/dispatch.js.
    answer: ['nearestCar', 'confirmRide']
    solution: [{tool: codemogger_outline, args: {path: src/dispatch.js}}]
