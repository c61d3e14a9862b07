based_on: CollectMineralsAndGas
description: Train Marauders, which need gas and an Armory. A Marine is worth less.
seconds: 300
minerals: 400
gas: 100

units:
  Armory: {id: 29, based_on: Barracks, trains: [], life: 750, minerals: 100, build_seconds: 25}
  SCV: {builds: [SupplyDepot, Barracks, Armory]}
  Barracks: {trains: [Marine, Marauder]}
  Marauder: {requires: Armory}

groups:
  right_fields: null
  geysers: {at: [[26.5, 34.5]]}
  command_center: {harvest: [23, 26.5]}
  workers: {harvest: [23, 26.5]}
  refinery: {unit: Refinery, owner: own, at: [[26.5, 34.5]]}
  depot: {unit: SupplyDepot, owner: own, at: [[31, 21]]}
  barracks: {unit: Barracks, owner: own, at: [[38.5, 27.5]]}

score:
  mined: 0
  made: {Marine: 1, Marauder: 5}
