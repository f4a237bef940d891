extends RefCounted
## The numbers that the game has given for pairs of entities. A pair is [relation, from, to].

var _values := {}
var _changed := {}
## id -> the pairs that it is in, as keys.
var _pairs_of := {}


func set_pair(relation: String, from: int, to: int, value: float) -> void:
	var pair := [relation, from, to]
	if _values.get(pair, 0.0) == value:
		return
	_changed[pair] = value
	if value == 0.0:
		_values.erase(pair)
	else:
		_values[pair] = value
	_pairs_of.get_or_add(from, {})[pair] = true
	_pairs_of.get_or_add(to, {})[pair] = true


func forget(id: int) -> void:
	if not _pairs_of.has(id):
		return
	for pair: Array in _pairs_of[id].keys():
		_values.erase(pair)
		_changed.erase(pair)
		_unlink(pair)


func resend() -> void:
	for pair: Array in _changed:
		if not _values.has(pair):
			_unlink(pair)
	_changed = _values.duplicate()


func take_changes(snapshot: Dictionary) -> void:
	for pair: Array in _changed:
		var relations: Dictionary = snapshot.get_or_add("relations", {})
		if not relations.has(pair[0]):
			relations[pair[0]] = {
				"from": PackedInt64Array(), "to": PackedInt64Array(), "value": PackedFloat32Array()
			}
		var columns: Dictionary = relations[pair[0]]
		columns["from"].append(pair[1])
		columns["to"].append(pair[2])
		columns["value"].append(_changed[pair])
		if not _values.has(pair):
			_unlink(pair)
	_changed.clear()


func _unlink(pair: Array) -> void:
	for id: int in [pair[1], pair[2]]:
		if _pairs_of.has(id) and _pairs_of[id].erase(pair) and _pairs_of[id].is_empty():
			_pairs_of.erase(id)
