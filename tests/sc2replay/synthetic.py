"""Writes small .SC2Replay files, so that the reader is tested on builds and maps with no sample."""

import bz2
import io
import struct
import zlib

import mpyq
from s2protocol import encoders

from sc2bot.sc2replay.minigames import REAL_MAPS
from sc2bot.sc2replay.protocol import load_protocol

SINGLE_UNIT = mpyq.MPQ_FILE_EXISTS | mpyq.MPQ_FILE_COMPRESS | mpyq.MPQ_FILE_SINGLE_UNIT
SECTOR_SHIFT = 0


class _BitPackedEncoder(encoders.BitPackedEncoder):
    def _blob(self, value, bounds):
        """s2protocol's own passes the text where it means its length."""
        self._int(len(value), bounds)
        self._buffer.write_aligned_bytes(value)


class Script:
    """A game's events. They may be added in any order of loops."""

    def __init__(self, map_name, build=75689, written_as=None, title=None):
        self.map_file = f"mini_games/{map_name}.SC2Map"
        self.title = title or REAL_MAPS[map_name].title
        self.build, self.protocol = build, load_protocol(written_as or build)
        self.loops = REAL_MAPS[map_name].loops if map_name in REAL_MAPS else 100
        self.game, self.tracker = [], []
        self._units = 14
        self.track(0, "PlayerSetup", playerId=1, userId=0)

    def track(self, loop, name, **fields):
        self.tracker.append((loop, name, None, fields))

    def act(self, loop, name, user=0, **fields):
        self.game.append((loop, name, user, fields))

    def born(self, loop, kind, owner, x, y, event="UnitBorn", producer=None):
        self._units += 1
        creator = {"creatorUnitTagIndex": producer >> 18, "creatorUnitTagRecycle": 1} if producer else {}
        tag = self._units << 18 | 1
        self.track(loop, event, **_named(tag), unitTypeName=kind, controlPlayerId=owner, x=x, y=y, **creator)
        return tag

    def done(self, loop, tag):
        self.track(loop, "UnitDone", **_named(tag))

    def died(self, loop, tag, x=0, y=0, killer=None):
        self.track(loop, "UnitDied", **_named(tag), killerPlayerId=killer, x=x, y=y)

    def totals(self, loop, **values):
        stats = {f"m_scoreValue{name}": value for name, value in values.items()}
        self.track(loop, "PlayerStats", playerId=1, stats=stats)

    def select(self, loop, tags, remove=None, group=10, user=0):
        delta = {"m_removeMask": remove or {"ZeroIndices": []}, "m_addUnitTags": list(tags)}
        self.act(loop, "SelectionDelta", user, controlGroupId=group, delta=delta)

    def control_group(self, loop, group, update, mask=None):
        self.act(loop, "ControlGroupUpdate", controlGroupIndex=group, controlGroupUpdate=update, mask=mask)

    def command(self, loop, link, point=None, target=None, queued=False, user=0):
        data = {"TargetPoint": _point(point)} if point else {"None": None}
        if target:
            data = {"TargetUnit": {"m_tag": target, "m_snapshotPoint": _point(point)}}
        ability = link and {"m_abilLink": link[0], "m_abilCmdIndex": link[1]}
        self.act(
            loop, "Cmd", user, cmdFlags=0x100 | 2 * queued, abil=ability, data=data, sequence=self._next()
        )

    def repeat(self, loop, point=None, target=None):
        if target:
            self.act(loop, "CmdUpdateTargetUnit", target={"m_tag": target, "m_snapshotPoint": _point(point)})
        elif point:
            self.act(loop, "CmdUpdateTargetPoint", target=_point(point))
        self.act(loop, "CommandManagerState", state=1, sequence=self._next())

    def reset(self, loop):
        self.act(loop, "TriggerChatMessage", chatMessage="reset")

    def parts(self):
        protocol = self.protocol
        details = {"m_title": self.title, "m_mapFileName": self.map_file}
        return {
            "replay.details": self._encode(encoders.VersionedEncoder, protocol.game_details_typeid, details),
            "replay.game.events": self._events(
                _BitPackedEncoder, self.game, protocol.game_eventid_typeid, protocol.game_event_types
            ),
            "replay.tracker.events": self._events(
                encoders.VersionedEncoder,
                self.tracker,
                protocol.tracker_eventid_typeid,
                protocol.tracker_event_types,
            ),
        }

    def header(self):
        version = {"m_major": 4, "m_minor": 10, "m_build": self.build, "m_baseBuild": self.build}
        header = {"m_version": version, "m_elapsedGameLoops": self.loops}
        return self._encode(encoders.VersionedEncoder, self.protocol.replay_header_typeid, header)

    def save(self, path, pack=None):
        blocks = {name: (pack or single_block)(data) for name, data in self.parts().items()}
        path.write_bytes(archive(self.header(), blocks))
        return path

    def _next(self):
        return 1 + sum("sequence" in fields for *_, fields in self.game)

    def _encode(self, encoder_class, typeid, value):
        output = io.StringIO(newline="")
        encoder_class(output, self.protocol.typeinfos).instance(self._filled(typeid, value), typeid)
        return output.getvalue().encode("latin-1")

    def _events(self, encoder_class, events, id_typeid, types):
        by_name = {name.rpartition(".")[2]: (number, typeid) for number, (typeid, name) in types.items()}
        output, last = io.StringIO(newline=""), 0
        encoder = encoder_class(output, self.protocol.typeinfos)
        for loop, name, user, fields in sorted(events, key=lambda event: event[0]):
            number, typeid = by_name[f"S{name}Event"]
            encoder.instance({"m_uint32": loop - last}, self.protocol.svaruint32_typeid)
            if user is not None:
                encoder.instance({"m_userId": user}, self.protocol.replay_userid_typeid)
            encoder.instance(number, id_typeid)
            encoder.instance(self._filled(typeid, {f"m_{key}": fields[key] for key in fields}), typeid)
            encoder.byte_align()
            last = loop
        return output.getvalue().encode("latin-1")

    def _filled(self, typeid, value):
        """`value` with an empty default for each field that it leaves out."""
        kind, arguments = self.protocol.typeinfos[typeid]
        if kind == "_struct":
            return {name: self._filled(inner, (value or {}).get(name)) for name, inner, _ in arguments[0]}
        if kind == "_choice":
            name, inner = next(each for each in arguments[1].values() if not value or each[0] in value)
            return {name: self._filled(inner, (value or {}).get(name))}
        if kind == "_optional":
            return None if value is None else self._filled(arguments[0], value)
        if value is not None:
            return value
        if kind == "_int":
            return max(arguments[0][0], 0)
        if kind == "_blob":
            return "\0" * arguments[0][0]
        return {"_array": [], "_bool": False, "_null": None}[kind]


def _named(tag):
    return {"unitTagIndex": tag >> 18, "unitTagRecycle": tag & 0x3FFFF}


def _point(point):
    return {"x": round(point[0] * 4096), "y": round(point[1] * 4096)}


def _smallest(data, method, compress):
    return min(data, bytes([method]) + compress(data), key=len)


def single_block(data):
    return _smallest(data, 16, bz2.compress), len(data), SINGLE_UNIT


def sectored_block(data):
    size = 512 << SECTOR_SHIFT
    sectors = [_smallest(data[start : start + size], 2, zlib.compress) for start in range(0, len(data), size)]
    bounds = [4 * (len(sectors) + 1)]
    for sector in sectors:
        bounds.append(bounds[-1] + len(sector))
    packed = struct.pack(f"<{len(bounds)}I", *bounds) + b"".join(sectors)
    return packed, len(data), SINGLE_UNIT & ~mpyq.MPQ_FILE_SINGLE_UNIT


def archive(replay_header, blocks):
    """`blocks` gives each part's packed bytes, its size when unpacked and its flags."""
    mpq = mpyq.MPQArchive.__new__(mpyq.MPQArchive)

    def encrypted(table, name):
        # Each word's key depends on the plain words before it, so decrypting a zero there reveals it.
        key, cipher = mpq._hash(name, "TABLE"), b""
        for (word,) in struct.iter_unpack("<I", table):
            (stream,) = struct.unpack("<I", mpq._decrypt(cipher + bytes(4), key)[-4:])
            cipher += struct.pack("<I", word ^ stream)
        return cipher

    body, hashes, places = b"", b"", b""
    for number, (name, (packed, size, flags)) in enumerate(blocks.items()):
        hashes += struct.pack("<2I2HI", mpq._hash(name, "HASH_A"), mpq._hash(name, "HASH_B"), 0, 0, number)
        places += struct.pack("<4I", 32 + len(body), len(packed), size, flags)
        body += packed
    tables, count = 32 + len(body), len(blocks)
    user_data = struct.pack("<4s3I", b"MPQ\x1b", 512, 1024, len(replay_header)) + replay_header
    header = struct.pack(
        "<4s2I2H4I", b"MPQ\x1a", 32, 0, 0, SECTOR_SHIFT, tables, tables + len(hashes), count, count
    )
    contents = encrypted(hashes, "(hash table)") + encrypted(places, "(block table)")
    return user_data.ljust(1024, b"\0") + header + body + contents


def start_roaches(script, loop=0, marine_x=25, roach_x=40):
    marines = [script.born(loop, "Marine", 1, marine_x, 28 + dy) for dy in (0, 1, -1, 2, -2, 3, -3, 4, -4)]
    roaches = [script.born(loop, "Roach", 2, roach_x, 28 + dy) for dy in (0, 1, -1, -2)]
    script.select(loop, marines)
    return marines, roaches


def focus_fire(script):
    """The army kills the Roaches from the last to the first, one each 80 loops, and loses two Marines."""
    marines, roaches = start_roaches(script)
    for loop in range(8, 320, 8):
        script.command(loop, (45, 0), (40, 28), roaches[-1 - loop // 80])
    for number, roach in enumerate(reversed(roaches), 1):
        script.died(80 * number - 1, roach, killer=1)
    script.died(317, marines[0], killer=2)
    script.died(318, marines[1], killer=2)
    script.loops = 320
    return marines, roaches


LEFT_FIELDS = [(25, 32), (24, 31), (24, 29), (23, 28), (23, 26), (24, 25), (24, 23), (25, 22)]


def start_base(script, loop=0, resources="left"):
    """Returns the fields, the geysers, the CommandCenter and the SCVs."""
    cells = {"none": [], "left": LEFT_FIELDS, "all": LEFT_FIELDS + [(66 - x, y) for x, y in LEFT_FIELDS]}
    fields = [script.born(loop, "MineralField", 0, x, y) for x, y in cells[resources]]
    geysers = [
        script.born(loop, "VespeneGeyser", 0, x, y) for x in (26, 39) for y in (34, 20) if resources == "all"
    ]
    centre = script.born(loop, "CommandCenter", 1, 30, 27)
    scvs = [script.born(loop, "SCV", 1, x, y) for y in range(30, 24, -1) for x in (25, 26)]
    return fields, geysers, centre, scvs
