extends RefCounted
## The world, as packed arrays. Shopper i has the id i + 1, and stall j the id FIRST_STALL + j.

const STALLS := 200
const FIRST_STALL := 1_000_000

var shoppers: Dictionary
var stalls: Dictionary

var _random := RandomNumberGenerator.new()


func _init(shopper_count: int) -> void:
	_random.seed = 1
	shoppers = _table(shopper_count, {"hunger": 100.0, "money": 100.0, "tiredness": 100.0})
	stalls = _table(STALLS, {"price": 50.0, "quality": 1.0, "queue": 10.0})


## Every value moves a little, so all must be sent, and one in fifty jumps, so some choices change.
func drift() -> void:
	for table: Dictionary in [shoppers, stalls]:
		for field: String in table:
			var column: Variant = table[field]
			for i: int in column.size():
				if field == "position":
					column[i] += Vector2(_random.randfn(), _random.randfn()) * 0.05
					continue
				column[i] *= 1.0 + _random.randfn() * 0.003
				if _random.randf() < 0.01:
					var other := _random.randi_range(0, column.size() - 1)
					var value: float = column[i]
					column[i] = column[other]
					column[other] = value


func _table(count: int, tops: Dictionary) -> Dictionary:
	var table := {"position": PackedVector2Array()}
	for i in count:
		table["position"].append(Vector2(_random.randf(), _random.randf()) * 100.0)
		for field: String in tops:
			table.get_or_add(field, PackedFloat32Array()).append(_random.randf() * tops[field])
	return table
