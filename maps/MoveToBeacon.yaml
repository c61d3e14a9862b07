description: "Walk the Marine to the beacon: +1 each time, and then the beacon moves."
seconds: 120
playable: {x: [22, 44], y: [20, 36]}

regions:
  beacon_area: {x: [23.5, 42.5], y: [21.5, 34.5], center: [33, 28], min_distance: 4}

groups:
  marine: {unit: Marine, owner: own}
  beacon: {unit: Beacon, owner: neutral, region: beacon_area, keep_away: {own: 5}}

score:
  reached: {Beacon: 1}
