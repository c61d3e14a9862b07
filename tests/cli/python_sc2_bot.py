"""A python-sc2 bot that uses that library's everyday calls. It prints what it has at the end, as JSON."""

import json
import sys
from collections import Counter

from sc2 import maps
from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.ids.unit_typeid import UnitTypeId as Type
from sc2.main import run_game
from sc2.player import Bot


class Builder(BotAI):
    async def on_start(self):
        self.client.game_step = 32

    async def on_step(self, iteration):
        for fighter in (self.units - self.workers).idle:
            self.client.debug_text_world("idle", fighter)
            if self.enemy_units:
                fighter.attack(self.enemy_units.closest_to(fighter))
        if not self.townhalls:
            return
        await self.distribute_workers()
        base = self.townhalls.first
        for kind in (Type.SUPPLYDEPOT, Type.REFINERY, Type.BARRACKS, Type.ARMORY):
            is_wanted = kind.value in self.game_data.units and not self.structures(kind)
            # python-sc2's own tech tree is Blizzard's, where an Armory needs a Factory.
            is_unlocked = kind == Type.ARMORY or self.tech_requirement_progress(kind) == 1
            if is_wanted and is_unlocked and not self.already_pending(kind) and self.can_afford(kind):
                near = self.vespene_geyser.random_or(None) if kind == Type.REFINERY else base.position
                if near:
                    await self.build(kind, near, random_alternative=False)
        for barracks in self.structures(Type.BARRACKS).ready.idle:
            kind = Type.MARAUDER if self.structures(Type.ARMORY).ready else Type.MARINE
            barracks.train(kind, can_afford_check=True)
        if self.supply_workers + self.already_pending(Type.SCV) < 13:
            base.train(Type.SCV, can_afford_check=True)

    async def on_end(self, result):
        owned = Counter(unit.name for unit in self.all_own_units.ready)
        print(
            json.dumps({"result": result.name, "score": self.state.score.score, "gas": self.vespene, **owned})
        )


for name in sys.argv[1:]:
    run_game(
        maps.get(name), [Bot(Race.Terran, Builder())], realtime=False, random_seed=0, game_time_limit=150
    )
