description: A Stalker outruns and outranges the Zealots that hunt it. Shoot, step back, and shoot again.
seconds: 90
playable: {x: [22, 44], y: [20, 36]}

groups:
  stalker: {unit: Stalker, owner: own, selected: true}
  zealots: {unit: Zealot, owner: enemy, refill: true, keep_away: {own: 9}, order: attack}

score:
  killed: {Zealot: 5}
  damage_dealt: 0.1
  damage_taken: -0.05
