extends Node
## The market as nodes, each with a BrainEntity.

const ByHand := preload("by_hand.gd")
const Market := preload("market.gd")

var choices := PackedInt32Array()
var started := 0

var _market: Market
var _shoppers: Array[Node2D] = []
var _stalls: Array[Node2D] = []


class Shopper:
	extends Node2D
	var hunger: float
	var money: float
	var tiredness: float


class Stall:
	extends Node2D
	var index: int
	var price: float
	var quality: float
	var queue: float


func _init(market: Market) -> void:
	_market = market
	choices.resize(market.shoppers["position"].size())
	for i in choices.size():
		_shoppers.append(Shopper.new())
		_add(_shoppers[i], "shopper").started.connect(_on_started.bind(i))
	for j in Market.STALLS:
		_stalls.append(Stall.new())
		_stalls[j].index = j
		_add(_stalls[j], "stall")


## Moves the nodes: the game's own work, and not timed.
func follow_market() -> void:
	for pair: Array in [[_shoppers, _market.shoppers], [_stalls, _market.stalls]]:
		for field: String in pair[1]:
			for i: int in pair[0].size():
				pair[0][i].set(field, pair[1][field][i])


func _add(node: Node, kind: String) -> BrainEntity:
	var entity := BrainEntity.new()
	entity.kind = kind
	node.add_child(entity)
	add_child(node)
	return entity


func _on_started(run: BrainRun, shopper: int) -> void:
	started += 1
	if run.target:
		choices[shopper] = run.target.index
	else:
		choices[shopper] = ByHand.REST if run.name == "rest" else ByHand.WANDER
