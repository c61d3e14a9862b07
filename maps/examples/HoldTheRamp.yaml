description: Keep the CommandCenter alive against ever larger waves that come through a gap.
seconds: 120
playable: {x: [22, 44], y: [20, 36]}
walls:
  - {x: [33, 35], y: [20, 31]}
  - {x: [33, 35], y: [34, 36]}

regions:
  camp: {x: [22, 23], y: [34, 36]}
  lair: {x: [40, 44], y: [20, 28]}

groups:
  base: {unit: CommandCenter, owner: own, at: [[29.5, 22.5]]}
  marines: {unit: Marine, owner: own, count: 6, every: 20, refill: 2, region: camp, layout: cluster}
  zerglings: {unit: Zergling, owner: enemy, count: 4, every: 15, grow: 1, region: lair, order: attack, to: [29.5, 22.5]}
  hydralisks: {unit: Hydralisk, owner: enemy, count: 0, every: 40, refill: 1, region: lair, order: attack}

score:
  killed: {Zergling: 1, Hydralisk: 3}
  lost: {Marine: -1}
  second: 0.1
  victory: 10
lose_when_gone: [base]
win_by_lasting: true
