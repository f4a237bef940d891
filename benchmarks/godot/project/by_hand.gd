extends RefCounted
## The market's brain as a careful programmer would write it: typed, inlined, on packed arrays, with
## no nodes and an early out. A choice is a stall's index, REST or WANDER.

const REST := -1
const WANDER := -2
const NOTHING := -3
const MOMENTUM := 1.15

var choices := PackedInt32Array()


func _init(shopper_count: int) -> void:
	choices.resize(shopper_count)
	choices.fill(NOTHING)


func think(shoppers: Dictionary, stalls: Dictionary) -> void:
	var places: PackedVector2Array = stalls["position"]
	var prices: PackedFloat32Array = stalls["price"]
	var qualities: PackedFloat32Array = stalls["quality"]
	var queues: PackedFloat32Array = stalls["queue"]
	for i in choices.size():
		var at: Vector2 = shoppers["position"][i]
		var money: float = shoppers["money"][i]
		var want := _appetite(shoppers["hunger"][i])
		var running := choices[i]
		var best := 0.0
		var choice := NOTHING
		for j in prices.size():
			if money < prices[j]:
				continue
			var near := maxf(1.0 - at.distance_to(places[j]) / 150.0, 0.0)
			var score := want / (1.0 + exp(-8.0 * (near - 0.6)))
			score *= 0.3 + 0.7 * pow(minf(qualities[j], 1.0), 1.5)
			score *= (1.0 - 0.6 * prices[j] / money) * (1.0 - 0.05 * minf(queues[j], 10.0))
			if j == running:
				score *= MOMENTUM
			if score > best:
				best = score
				choice = j
		_settle(i, choice, best, shoppers["tiredness"][i])


## The same, tuned for this one brain: what depends on the stall alone is worked out once a tick,
## and a stall that could not win even next door is skipped.
func think_tuned(shoppers: Dictionary, stalls: Dictionary) -> void:
	var places: PackedVector2Array = stalls["position"]
	var prices: PackedFloat32Array = stalls["price"]
	var appeals := PackedFloat64Array()
	for j in prices.size():
		var quality := 0.3 + 0.7 * pow(minf(stalls["quality"][j], 1.0), 1.5)
		appeals.append(quality * (1.0 - 0.05 * minf(stalls["queue"][j], 10.0)))
	for i in choices.size():
		var at: Vector2 = shoppers["position"][i]
		var money: float = shoppers["money"][i]
		var running := choices[i]
		var best := 0.0
		var choice := NOTHING
		for j in prices.size():
			var score := appeals[j]
			if j == running:
				score *= MOMENTUM
			if score <= best or money < prices[j]:
				continue
			var near := maxf(1.0 - at.distance_to(places[j]) / 150.0, 0.0)
			score *= (1.0 - 0.6 * prices[j] / money) / (1.0 + exp(-8.0 * (near - 0.6)))
			if score > best:
				best = score
				choice = j
		_settle(i, choice, best * _appetite(shoppers["hunger"][i]), shoppers["tiredness"][i])


func _appetite(hunger: float) -> float:
	return 0.2 + 0.8 * pow(minf(hunger / 100.0, 1.0), 0.7)


func _settle(i: int, stall: int, buy: float, tiredness: float) -> void:
	var rest := (
		0.5 * minf(tiredness / 100.0, 1.0) ** 3.0 * (MOMENTUM if choices[i] == REST else 1.0)
	)
	var wander := 0.05 * (MOMENTUM if choices[i] == WANDER else 1.0)
	if buy >= rest and buy >= wander:
		choices[i] = stall
	else:
		choices[i] = REST if rest >= wander else WANDER
