description: "Pick up shards with two Marines: +1 each. Twenty more appear when all are gone."
seconds: 120
playable: {x: [22, 44], y: [20, 36]}

regions:
  shard_area: {x: [23, 43], y: [21, 35]}

groups:
  marines: {unit: Marine, owner: own, count: 2}
  shards: {unit: MineralShard, owner: neutral, count: 20, refill: true, region: shard_area, keep_away: {own: 2}}

score:
  reached: {MineralShard: 1}
