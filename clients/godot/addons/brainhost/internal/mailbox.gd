extends RefCounted
## The orders and events that wait for the next snapshot, in the order in which they were given.

const _Notices := preload("notices.gd")

## A frozen host must not cost the game all its memory.
const CAPACITY := 100_000
## Long enough for a host to start; not so long that its agents hear old news.
const WAIT_FOR_HOST_MSEC := 10_000

var _notices: _Notices
## "orders" or "events" -> items. An item that has been discarded is left empty.
var _lists := {}
## id -> the items that name it.
var _mentions := {}
var _count := 0
var _oldest_at := 0


func _init(notices: _Notices) -> void:
	_notices = notices


func post(list: String, item: Dictionary) -> void:
	if _count == CAPACITY:
		var message := "%d orders and events wait for the host; dropping further ones" % CAPACITY
		_notices.warn_once("mailbox_full", [], message)
		return
	if _count == 0:
		_oldest_at = Time.get_ticks_msec()
	_count += 1
	_lists.get_or_add(list, []).append(item)
	for key: String in ["agent", "target", "to", "source"]:
		if item.has(key):
			_mentions.get_or_add(item[key], []).append(item)


func forget(id: int) -> void:
	for item: Dictionary in _mentions.get(id, []):
		item.clear()
	_mentions.erase(id)


## To be called while there is no host.
func expire() -> void:
	if _count > 0 and Time.get_ticks_msec() - _oldest_at > WAIT_FOR_HOST_MSEC:
		clear()


func clear() -> void:
	_lists.clear()
	_mentions.clear()
	_count = 0


func take_changes(snapshot: Dictionary) -> void:
	if _count == 0:
		return
	for list: String in _lists:
		var items: Array = _lists[list].filter(
			func(item: Dictionary) -> bool: return item.size() > 0
		)
		if not items.is_empty():
			snapshot[list] = items
	clear()
