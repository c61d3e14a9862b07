description: "Search the fog with three Marines: +1 a Zergling killed, -1 a Marine lost."
seconds: 180
playable: {x: [10, 54], y: [12, 44]}
fog: true
camera: {x: [22, 42], y: [16, 40]}

regions:
  first_ring: {center: [32, 28], min_distance: 8, max_distance: 9, uniform_in: distance}
  inner: {center: [32, 28], min_distance: 7.5, max_distance: 9.5}
  outer: {x: [11, 53], y: [13, 43], center: [32, 28], min_distance: 10.5}

groups:
  marines: {unit: Marine, owner: own, at: [[31.134, 27.5], [32.866, 27.5], [32, 29]], selected: true}
  first_zergling: {unit: Zergling, owner: enemy, region: first_ring}
  second_zergling: {unit: Zergling, owner: enemy, region: inner, keep_away: {enemy: 5}}
  zerglings: {unit: Zergling, owner: enemy, count: 23, region: outer, keep_away: {enemy: 5}}
  later_zerglings: {unit: Zergling, owner: enemy, count: 0, refill: 25, keep_away: {own: 9, enemy: 5}}

score:
  killed: {Zergling: 1}
  lost: {Marine: -1}
