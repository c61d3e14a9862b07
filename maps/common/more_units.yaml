# Units that no minigame has. A map gets those that it names. No replay checks them.
# The figures are from github.com/BurnySc2/sc2-techtree (MIT), January 2021. Damage points, backswings, scans
# and the Marauder's and Hydralisk's missiles are from the game's catalogs, in github.com/SC2Mapster/SC2GameData.
# The other missiles, regeneration and the footprint are guesses, after the Roach's and the SupplyDepot's.

Zealot:
  {id: 73, life: 100, shields: 50, armor: 1, radius: 0.5, speed: 2.25, sight: 9, attributes: [light, biological],
   minerals: 100, supply: 2, build_seconds: 38,
   weapon: {damage: 8, attacks: 2, attack_interval: 0.28, range: 0.1, period: 1.2, damage_point: 0}}
Stalker:
  {id: 74, life: 80, shields: 80, armor: 1, radius: 0.625, speed: 2.9531, sight: 10, scan: 6.5,
   attributes: [armored, mechanical], minerals: 125, gas: 50, supply: 2, build_seconds: 42,
   weapon: {damage: 13, bonus: {armored: 5}, range: 6, period: 1.87, missile_speed: 18.75}}
Marauder:
  {id: 51, life: 125, armor: 1, radius: 0.5625, speed: 2.25, sight: 10, scan: 6.5, attributes: [armored, biological],
   minerals: 100, gas: 25, supply: 2, build_seconds: 30,
   weapon: {damage: 10, bonus: {armored: 10}, range: 6, period: 1.5, damage_point: 0, backswing: 0, missile_speed: 20}}
Hydralisk:
  {id: 107, life: 90, regeneration: 0.2734, radius: 0.625, speed: 2.25, sight: 9, scan: 5.5,
   attributes: [light, biological], minerals: 100, gas: 50, supply: 2, build_seconds: 33,
   weapon: {damage: 12, range: 5, period: 0.825, damage_point: 0.208, missile_speed: 40}}
SpineCrawler:
  {id: 98, role: structure, life: 300, armor: 2, regeneration: 0.2734, radius: 1.125, footprint: [2, 2],
   corner_cut: 1, sight: 11, attributes: [armored, biological], minerals: 150, build_seconds: 50,
   weapon: {damage: 25, bonus: {armored: 5}, range: 7, period: 1.85, damage_point: 0.3332, missile_speed: 18.75}}
