extends Node
## Each frame: the addon's whole _process, timed; then the hand-written brains on the world that it
## sent, timed; then the world drifts. They take turns, so noise hits all, and caches are as cold
## as in a game. The last line printed is the result, as JSON.

const ByHand := preload("by_hand.gd")
const Market := preload("market.gd")
const WithCrowds := preload("with_crowds.gd")
const WithNodes := preload("with_nodes.gd")

const WARM_UP_TICKS := 5

var _options: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[0])
var _market := Market.new(_options["shoppers"])
var _by_hand := ByHand.new(_options["shoppers"])
var _tuned := ByHand.new(_options["shoppers"])
var _game: Node
var _sent := false
var _addon_usec := 0
var _ticks := 0
var _compared := 0
var _agreed := 0
var _times := {"addon": [], "by_hand": [], "tuned": []}


func _ready() -> void:
	_game = WithNodes.new(_market) if _options["mode"] == "nodes" else WithCrowds.new(_market)
	add_child(_game)
	_game.follow_market()
	Brainhost.set_process(false)
	Brainhost.tick_rate = 10_000
	Brainhost.ticking.connect(func() -> void: _sent = true)
	Brainhost.noticed.connect(func(_level: String, _code: String, _text: String) -> void: _quit(1))


func _process(delta: float) -> void:
	# Frames that only wait for the reply count too.
	var began := Time.get_ticks_usec()
	Brainhost._process(delta)
	_addon_usec += Time.get_ticks_usec() - began
	if not _sent:
		return
	_sent = false
	_ticks += 1
	if _ticks > WARM_UP_TICKS:
		_compare()
	else:
		_game.started = 0
	_record("addon", _addon_usec)
	_addon_usec = 0
	_record("by_hand", _time(_by_hand.think))
	_record("tuned", _time(_tuned.think_tuned))
	_market.drift()
	_game.follow_market()
	if _ticks == WARM_UP_TICKS + _options["ticks"]:
		var started: float = _game.started / _options["ticks"]
		print(
			JSON.stringify(
				_times.merged({"agreement": float(_agreed) / _compared, "started": started})
			)
		)
		_quit(0)


# The reply just applied and the hand-written choices are both about the previous tick's world.
func _compare() -> void:
	for i in _by_hand.choices.size():
		_compared += 1
		if _game.choices[i] == _by_hand.choices[i] and _game.choices[i] == _tuned.choices[i]:
			_agreed += 1


func _time(think: Callable) -> int:
	var began := Time.get_ticks_usec()
	think.call(_market.shoppers, _market.stalls)
	return Time.get_ticks_usec() - began


func _record(what: String, usec: int) -> void:
	if _ticks > WARM_UP_TICKS:
		_times[what].append(usec)


func _quit(status: int) -> void:
	get_tree().quit(status)
