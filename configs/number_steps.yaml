# The only default that is listed by map. Any other map gets `other`, or its base's if that is shorter.
MoveToBeacon: 350_000
CollectMineralShards: 4_000_000
FindAndDefeatZerglings: 2_500_000
DefeatRoaches: 6_000_000
DefeatZerglingsAndBanelings: 4_000_000
CollectMineralsAndGas: 3_000_000
BuildMarines: 3_500_000
other: 2_000_000
