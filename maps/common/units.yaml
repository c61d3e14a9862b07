# Every unit's figures, from Blizzard's data catalogs for game 4.10.0. docs/maps.md explains the keys.
# Times are in game seconds (16 loops), distances in cells.

Marine:
  {id: 48, life: 45, radius: 0.375, speed: 2.25, sight: 9, scan: 5.5, attributes: [light, biological],
   minerals: 50, supply: 1, build_seconds: 25,
   weapon: {damage: 6, range: 5, period: 0.8608, damage_point: 0.05, backswing: 0.75}}
Zergling:
  {id: 105, life: 35, regeneration: 0.2734, radius: 0.375, speed: 2.9531, sight: 8,
   attributes: [light, biological], minerals: 25, supply: 0.5,
   weapon: {damage: 5, range: 0.1, period: 0.696}}
Baneling:
  {id: 9, life: 30, regeneration: 0.2734, radius: 0.375, speed: 2.5, sight: 8, attributes: [biological],
   minerals: 50, gas: 25, supply: 0.5,
   weapon: {damage: 20, bonus: {light: 15}, structure_damage: 80, range: 0.25, period: 0.833,
            damage_point: 0, splash: 2.2, explodes: true}}
Roach:
  {id: 110, life: 145, armor: 1, regeneration: 0.2734, radius: 0.5, speed: 2.25, sight: 9,
   attributes: [armored, biological], minerals: 75, gas: 25, supply: 2,
   weapon: {damage: 16, range: 4, period: 2, missile_speed: 18.75}}
SCV:
  {id: 45, role: worker, life: 45, radius: 0.375, speed: 2.8125, acceleration: 2.5, sight: 8,
   attributes: [light, biological, mechanical], minerals: 50, supply: 1, build_seconds: 17,
   weapon: {damage: 5, range: 0.1, period: 1.5}}

CommandCenter:
  {id: 18, role: base, life: 1500, armor: 1, radius: 2.75, footprint: [5, 5], corner_cut: 1.5, sight: 11,
   attributes: [armored, mechanical], minerals: 400, provides: 15, build_seconds: 100, trains: SCV}
SupplyDepot:
  {id: 19, role: structure, life: 400, armor: 1, radius: 1.25, footprint: [2, 2], corner_cut: 0.5, sight: 9,
   attributes: [armored, mechanical], minerals: 100, provides: 8, build_seconds: 30, lowers_to: SupplyDepotLowered}
SupplyDepotLowered:
  {id: 47, based_on: SupplyDepot}
Barracks:
  {id: 21, role: structure, life: 1000, armor: 1, radius: 1.8125, footprint: [3, 3], corner_cut: 0.5, sight: 9,
   attributes: [armored, mechanical], minerals: 150, build_seconds: 65, requires: SupplyDepot, trains: Marine}
Refinery:
  {id: 20, role: refinery, life: 500, armor: 1, radius: 1.6875, footprint: [3, 3], corner_cut: 0.75, sight: 9,
   attributes: [armored, mechanical], minerals: 75, build_seconds: 30}

# The contents are what the minigames set at each reset.
MineralField:
  {id: 341, role: minerals, life: 10000, armor: 10, radius: 1.125, footprint: [2, 1], corner_cut: 0.25,
   contents: 1500}
VespeneGeyser:
  {id: 342, role: geyser, life: 10000, armor: 10, radius: 1.5, footprint: [3, 3], corner_cut: 1,
   contents: 2000}

Beacon:
  {id: 317, role: beacon, life: 25, radius: 1.875, reach: 1.25}
MineralShard:
  {id: 1680, role: pickup, life: 10, radius: 0.5, reach: 1, contents: 100}
