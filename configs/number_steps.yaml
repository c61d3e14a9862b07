# The only default that is listed by map. A map file gets its base's, or else that of `other`.
MoveToBeacon: 200_000
CollectMineralShards: 3_000_000
FindAndDefeatZerglings: 2_000_000
DefeatRoaches: 3_000_000
DefeatZerglingsAndBanelings: 3_000_000
CollectMineralsAndGas: 2_000_000
BuildMarines: 2_000_000
other: 1_500_000
