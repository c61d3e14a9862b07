description: "Put SCVs to work: the score is the minerals and gas that they bring home."
seconds: 420
playable: {x: [20, 46], y: [18, 36]}
# The real camera is locked, although it misses a cell on each side.
camera: {start: [32.934, 24.996], x: [32.934, 32.934]}
minerals: 50

groups:
  left_fields:
    unit: MineralField
    owner: neutral
    at: [[25, 32.5], [24, 31.5], [24, 29.5], [23, 28.5], [23, 26.5], [24, 25.5], [24, 23.5], [25, 22.5]]
  right_fields:
    unit: MineralField
    owner: neutral
    at: [[41, 32.5], [42, 31.5], [42, 29.5], [43, 28.5], [43, 26.5], [42, 25.5], [42, 23.5], [41, 22.5]]
  geysers: {unit: VespeneGeyser, owner: neutral, at: [[26.5, 34.5], [26.5, 20.5], [39.5, 34.5], [39.5, 20.5]]}
  command_center: {unit: CommandCenter, owner: own, at: [[30.5, 27.5]]}
  workers:
    unit: SCV
    owner: own
    at: [
      [34.3251, 30.5083], [33.3251, 30.5083], [34.3251, 29.5083], [33.3251, 29.5083],
      [34.3251, 28.5083], [33.3251, 28.5083], [34.3251, 27.5083], [33.3251, 27.5083],
      [34.3251, 26.5083], [33.3251, 26.5083], [34.3251, 25.5083], [33.3251, 25.5083],
    ]
    or_at: [
      [25.3251, 30.5083], [26.3251, 30.5083], [25.3251, 29.5083], [26.3251, 29.5083],
      [25.3251, 28.5083], [26.3251, 28.5083], [25.3251, 27.5083], [26.3251, 27.5083],
      [25.3251, 26.5083], [26.3251, 26.5083], [25.3251, 25.5083], [26.3251, 25.5083],
    ]

score:
  mined: 1
