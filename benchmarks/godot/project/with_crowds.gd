extends Node
## The market as two crowds.

const ByHand := preload("by_hand.gd")
const Market := preload("market.gd")

var choices := PackedInt32Array()
var started := 0

var _market: Market
var _shoppers: BrainCrowd = Brainhost.add_crowd("shopper")
var _stalls: BrainCrowd = Brainhost.add_crowd("stall")
var _shopper_ids: PackedInt64Array
var _stall_ids := PackedInt64Array(range(Market.FIRST_STALL, Market.FIRST_STALL + Market.STALLS))


func _init(market: Market) -> void:
	_market = market
	choices.resize(market.shoppers["position"].size())
	_shopper_ids = range(1, choices.size() + 1)
	_shoppers.started.connect(_on_started)
	# In here, so that handing over the arrays is timed.
	Brainhost.ticking.connect(_on_ticking)


func follow_market() -> void:
	pass


func _on_ticking() -> void:
	_shoppers.update(_shopper_ids, _market.shoppers)
	_stalls.update(_stall_ids, _market.stalls)


func _on_started(runs: BrainRuns) -> void:
	var agents := runs.agent
	var targets := runs.target
	started += agents.size()
	for row in agents.size():
		if targets[row] != 0:
			choices[agents[row] - 1] = targets[row] - Market.FIRST_STALL
		else:
			choices[agents[row] - 1] = ByHand.REST if runs.name[row] == "rest" else ByHand.WANDER
