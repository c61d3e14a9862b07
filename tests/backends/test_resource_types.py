from sc2bot.backends.resource_types import ids_of_the_kind


def test_the_plain_field_and_geyser_stand_for_all_their_looks():
    fields, geysers = set(ids_of_the_kind(341)), set(ids_of_the_kind(342))
    assert {341, 483, 665, 666, 146} <= fields and {342, 343, 344} <= geysers and not fields & geysers
    assert (ids_of_the_kind(483), ids_of_the_kind(48)) == ((483,), (48,))
