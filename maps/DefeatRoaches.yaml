description: "Fight waves of four Roaches: +10 a Roach killed, -1 a Marine lost."
seconds: 120
playable: {x: [22, 44], y: [20, 36]}

regions:
  left: {x: [23.9748, 27.9787], y: [25.0637, 31.0483]}
  right: {x: [38.0207, 42.0351], y: [25.0427, 31.0773]}

groups:
  marines:
    {unit: Marine, owner: own, count: 9, refill: 5, regroup: true, selected: true,
     region: left, or_region: right, layout: line}
  roaches:
    {unit: Roach, owner: enemy, count: 4, refill: true, region: right, or_region: left, layout: centered_line}

score:
  killed: {Roach: 10}
  lost: {Marine: -1}
