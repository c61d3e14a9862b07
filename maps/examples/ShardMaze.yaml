description: Find a way to 20 shards, past a patrol and a SpineCrawler. A fleeing Zergling is worth three.
seconds: 75
playable: {x: [22, 44], y: [20, 36]}
walls:
  - {x: [27, 28], y: [20, 31]}
  - {x: [32, 33], y: [25, 36]}
  - {x: [37, 38], y: [20, 31]}
  - {x: [40, 44], y: [26, 27]}

units:
  MineralShard: {reach: 0.25}
  SpineCrawler: {weapon: {damage: 10, range: 2}}
  Zealot: {scan: 1, sight: 3, weapon: {damage: 4}}

regions:
  entrance: {x: [22, 26], y: [20, 24]}
  middle: {x: [28, 37]}

groups:
  marine: {unit: Marine, owner: own, region: entrance, selected: true}
  tower: {unit: SpineCrawler, owner: enemy, at: [[43, 21]]}
  shards: {unit: MineralShard, owner: neutral, count: 20, refill: true, keep_away: {own: 2, enemy: 3}}
  guard: {unit: Zealot, owner: enemy, at: [[43, 35]], order: patrol, to: [43, 28]}
  runner: {unit: Zergling, owner: enemy, region: middle, order: flee}

score:
  reached: {MineralShard: 1}
  killed: {Zergling: 3}
  victory: 5
win_at_score: 20
