# The only default that differs by map. A map file gets its base's, or else that of `other`.
MoveToBeacon: 400_000
CollectMineralShards: 8_000_000
FindAndDefeatZerglings: 5_000_000
DefeatRoaches: 7_000_000
DefeatZerglingsAndBanelings: 6_000_000
CollectMineralsAndGas: 4_000_000
BuildMarines: 4_000_000
other: 3_000_000
