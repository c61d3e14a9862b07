# The only default that differs by map. A map file gets its base's, or else that of `other`.
MoveToBeacon: 200_000
CollectMineralShards: 4_000_000
FindAndDefeatZerglings: 3_000_000
DefeatRoaches: 4_000_000
DefeatZerglingsAndBanelings: 4_000_000
CollectMineralsAndGas: 3_000_000
BuildMarines: 3_000_000
other: 1_500_000
