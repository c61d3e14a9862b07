based_on: CollectMineralsAndGas
description: "Mine, build Supply Depots and Barracks, and train Marines: +1 each."
seconds: 900
minimap_area: {x: [22, 44], y: [20, 36]}

groups:
  right_fields: null
  geysers: null
  command_center: {harvest: [23, 26.5]}
  workers: {harvest: [23, 26.5]}

buttons:
  SCV: [Harvest_Gather, Harvest_Return, Build_SupplyDepot, Build_Barracks]
  CommandCenter: [Train_SCV, Rally_Workers]
  Barracks: [Train_Marine]
  SupplyDepot: []

score:
  mined: 0
  made: {Marine: 1}
