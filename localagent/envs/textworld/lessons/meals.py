"""Houses with a kitchen: a recipe to follow, or one food to find and bring to the stove."""

import random

from localagent.envs.textworld.lessons.building import Builder
from localagent.envs.textworld.lessons.sketch import HANDS, House
from localagent.envs.textworld.orders import APPLIANCES, CUTS

# These three are the words of TextWorld's own games (Côté et al., 2018; MIT).
_COOKING_GOAL = (
    "You are hungry! Let's cook a delicious meal. Check the cookbook in the kitchen for the "
    "recipe. Once done, enjoy your meal!"
)
_RECIPE = (
    'You open the copy of "Cooking: A Modern Approach (3rd Ed.)" and start reading:\n'
    "Recipe #1\n---------\n"
    "Gather all following ingredients and follow the directions to prepare this tasty meal.\n"
    "Ingredients:\n{}\nDirections:\n{}"
)
_DINNER_GOAL = "The dinner is almost ready! It's only missing a grilled {}."
_FURNITURE = {
    "pantry": ["shelf"], "livingroom": ["sofa"], "corridor": [], "bedroom": ["bed"],
    "bathroom": ["toilet"], "backyard": ["BBQ", "patio table", "patio chair"], "garden": [],
    "shed": ["workbench", "toolbox"], "driveway": [], "street": [], "supermarket": ["showcase"],
}  # fmt: skip
_DOORS = ["plain", "frosted-glass", "patio", "screen", "sliding patio", "barn", "wooden", "front"]
_COLOURS = ["red", "green", "yellow", "white", "purple", "black", "orange"]


def cooking(rng: random.Random) -> House:
    builder, others = Builder(rng, "kitchen"), list(_FURNITURE)
    house, indoors = builder.house, others[:5]
    plans = [[], rng.sample(indoors, 2), indoors, indoors, rng.sample(others, 4), others[:8]]
    rooms = rng.choice([*plans, ["backyard", "garden", rng.choice(indoors)]])
    _lay_out(builder, rng.sample(rooms, len(rooms)), _FURNITURE)
    builder.add_loops(0.15)
    for name in ("fridge", "oven", "table", "counter", "stove"):
        house.add(name, "c" if name == "fridge" else "s", "kitchen")
    for name in ("cookbook", "knife"):
        house.add(name, "o", rng.choice(["table", "counter"]))
    house.where = dict(sorted(house.where.items(), key=lambda pair: pair[1] not in house.exits))
    house.closed |= {"fridge", "toolbox"} if rng.random() < 0.85 else set()

    stores = ["fridge", "fridge", "counter"]
    stores += [place for place in ("shelf", "garden", "showcase") if _exists(house, place)] * 2
    size, limited = rng.choice([1, 2, 2, 3, 3, 3, 3, 4, 5]), rng.random() < 0.35
    foods = _foods(builder, size + rng.randint(1, 6))
    ingredients, directions = rng.sample(foods, size), []
    house.capacity = max(size, 2) if limited else house.capacity
    in_hand = rng.choice([0, 0, 0.3, 0.6])
    for food in rng.sample(foods, len(foods)):
        held = rng.random() < in_hand and len(house.held_by(HANDS)) < house.capacity
        house.add(food, "f", HANDS if held else rng.choice(stores))
    cuts, cooks = rng.choice([0, 0.9, 0.9, 0.9]), rng.choice([0, 0.9, 0.9, 0.9])
    for food in ingredients:
        house.rewarded |= set() if house.where[food] == HANDS else {f"take {food}"}
        if rng.random() < cuts:
            directions.append(f"{(cut := rng.choice(CUTS))} the {food}")
            house.rewarded.add(f"{cut} {food} with knife")
        if rng.random() < cooks:
            verb = rng.choice([verb for verb, tool in APPLIANCES.items() if tool in house.kinds])
            directions.append(f"{verb} the {food}")
            house.rewarded.add(f"cook {food} with {APPLIANCES[verb]}")
    house.rewarded.add("prepare meal")
    recipe = _RECIPE.format("\n".join(ingredients), "\n".join([*directions, "prepare meal"]))
    house.writing["cookbook"], house.goal = recipe, _COOKING_GOAL
    house.room = rng.choice(list(house.exits))
    return house


def crowded_cooking(rng: random.Random) -> House:
    """The counter also holds several foods that the recipe does not want."""
    house = cooking(rng)
    for food in _foods(Builder(rng), rng.randint(3, 6)):
        if food not in house.kinds:
            house.add(food, "f", "counter")
    house.where["cookbook"] = house.where.pop("cookbook")  # The real game lists it late.
    return house


def dinner(rng: random.Random, around_the_kitchen: bool = False) -> House:
    """The key to the first door is hidden, and the goal may be written only on a note."""
    builder = Builder(rng, "bedroom")
    house = builder.house
    door = builder.hang_door(builder.attach("kitchen"), "wooden door", closed=True)
    furniture = {
        "bathroom": ["toilet", "sink", "bath"], "living room": ["couch", "low table", "tv"],
        "backyard": ["bbq", "patio table"], "garden": [],
    }  # fmt: skip
    if around_the_kitchen:
        for room in rng.sample(list(furniture), 4):
            _lay_out(builder, [room], furniture, ["kitchen"])
    else:
        _lay_out(builder, rng.sample(list(furniture), rng.randint(2, 4)), furniture, ["kitchen"])
    hiding = ["chest drawer", "antique trunk"] if rng.random() < 0.6 else [builder.name("c")]
    for name in hiding:
        house.add(name, "c", "bedroom")
    house.add("king-size bed", "s", "bedroom")
    for name in ("refrigerator", "counter", "stove", "kitchen island"):
        house.add(name, "c" if name == "refrigerator" else "s", "kitchen")
    house.kinds |= {name: "c" for name in ("toilet", "bath") if name in house.kinds}
    house.closed |= {name for name, kind in house.kinds.items() if kind == "c"}
    house.keys[door] = house.add("old key", "k", rng.choice(hiding))
    house.locked.add(door)
    stores = [p for p in ("refrigerator", "couch", "garden", "garden", "bath") if _exists(house, p)]
    foods = [house.add(food, "f", rng.choice(stores)) for food in _foods(builder, 5)]
    wanted = rng.choice(foods)
    house.writing[house.add("note", "o", "kitchen island")] = _DINNER_GOAL.format(wanted)
    house.goal = house.writing["note"] if rng.random() < 0.75 else ""
    points = (f"take {wanted}", "take old key", f"open {door}", "go east", "go south")
    house.rewarded = {command for command in points if rng.random() < 0.4}
    return house


def _lay_out(
    builder: Builder, rooms: list[str], furniture: dict[str, list[str]], to: list[str] | None = None
) -> None:
    rng, doors = builder.rng, [f"{door} door" for door in _DOORS]
    doors = [door for door in rng.sample(doors, len(doors)) if door not in builder.house.kinds]
    for room in rooms:
        pair = builder.attach(room, to)
        to = to and [*to, room]
        if rng.random() < 0.3 and doors:
            builder.hang_door(pair, doors.pop(), closed=rng.random() < 0.85)
        for name in furniture[room]:
            builder.house.add(name, "c" if name == "toolbox" else "s", room)


def _foods(builder: Builder, count: int) -> list[str]:
    """Some differ by one word, as the real ones do."""
    from textworld.challenges.tw_cooking.cooking import FOODS

    rng, foods = builder.rng, list[str]()
    while len(foods) < count:
        food = rng.choice(list(FOODS)) if rng.random() < 0.7 else builder.name("f")
        if foods and rng.random() < 0.3:
            *_, noun = (last := foods[-1]).partition(" ")
            food = f"{rng.choice(_COLOURS)} {noun if last.split()[0] in _COLOURS else last}"
        foods += [] if food in foods else [food]
    return foods


def _exists(house: House, place: str) -> bool:
    return place in house.kinds or place in house.exits
