# A map of your own: sc2bot train --env=maps/examples/DefeatHydralisks.yaml
based_on: DefeatRoaches
description: Ten Marines against three Hydralisks behind two Zerglings.
seconds: 90

units:
  Hydralisk:
    id: 107
    life: 90
    radius: 0.625
    speed: 2.25
    sight: 9
    scan: 5.5
    attributes: [light, biological]
    weapon: {damage: 12, range: 5, period: 0.825, damage_point: 0.208, missile_speed: 40}

regions:
  middle: {x: [31, 35], y: [21, 35]}

groups:
  marines: {count: 10, refill: 3}
  roaches: null
  hydralisks:
    {unit: Hydralisk, owner: enemy, count: 3, refill: true, region: right, or_region: left, layout: line}
  guards: {unit: Zergling, owner: enemy, count: 2, refill: true, region: middle, keep_away: {own: 6}}

score:
  killed: {Hydralisk: 10, Zergling: 2}
