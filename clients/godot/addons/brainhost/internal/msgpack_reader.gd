extends RefCounted
## Decodes msgpack. The protocol's ext columns become packed arrays, and any other ext value
## becomes {"ext": code, "data": bytes}. An unsigned integer past 2**63 - 1 becomes a float.

const MAX_DEPTH := 64
## Bytes in an element, by ext code.
const ELEMENT_BYTES: Array[int] = [0, 4, 8, 8, 12, 1, 4, 8]
## Well-formed UTF-8, as text that has a character for each byte.
const UTF8_SEQUENCE := (
	r"[\xC2-\xDF][\x80-\xBF]"
	+ r"|(?:\xE0[\xA0-\xBF]|\xED[\x80-\x9F]|[\xE1-\xEC\xEE\xEF][\x80-\xBF])[\x80-\xBF]"
	+ r"|(?:\xF0[\x90-\xBF]|\xF4[\x80-\x8F]|[\xF1-\xF3][\x80-\xBF])[\x80-\xBF]{2}"
)

## What was wrong with the last message; empty if nothing was.
var problem := ""

var _bytes: PackedByteArray
var _size := 0
var _at := 0
## How many more items headers may claim. Each takes at least a byte, however they nest.
var _unclaimed := 0
var _stray_byte := RegEx.create_from_string("(?:%s)(*SKIP)(*FAIL)|[\\x80-\\xFF]" % UTF8_SEQUENCE)


## Returns null, and sets `problem`, unless the bytes are exactly one value.
func decode(bytes: PackedByteArray) -> Variant:
	problem = ""
	_bytes = bytes
	_size = bytes.size()
	_at = 0
	_unclaimed = _size
	var value: Variant = _read(0)
	if _at < _size:
		_fail("bytes follow the value")
	_bytes = PackedByteArray()
	return value if problem.is_empty() else null


## For another thread, which is about to wait for this one: ends a long decode() early.
func abandon() -> void:
	_size = 0


func _read(depth: int) -> Variant:
	if _at >= _size:
		return _fail("it ends too soon")
	var tag := _bytes[_at]
	_at += 1
	if tag >= 0xC0:
		return tag - 256 if tag >= 0xE0 else _read_tagged(tag, depth)
	if tag >= 0xA0:
		return _read_string(tag & 31)
	if tag >= 0x90:
		return _read_array(tag & 15, depth)
	return _read_map(tag & 15, depth) if tag >= 0x80 else tag


func _read_tagged(tag: int, depth: int) -> Variant:
	var value: Variant = null
	if tag == 0xC0:
		pass
	elif tag >= 0xC7 and tag <= 0xC9:
		value = _read_ext(_read_unsigned(1 << (tag - 0xC7)))
	elif tag == 0xC2 or tag == 0xC3:
		value = tag == 0xC3
	elif tag >= 0xDE:
		value = _read_map(_read_unsigned(2 << (tag - 0xDE)), depth)
	elif tag >= 0xDC:
		value = _read_array(_read_unsigned(2 << (tag - 0xDC)), depth)
	elif tag >= 0xD9:
		value = _read_string(_read_unsigned(1 << (tag - 0xD9)))
	elif tag >= 0xD4:
		value = _read_ext(1 << (tag - 0xD4))
	elif tag >= 0xCA:
		value = _read_number(tag)
	elif tag >= 0xC4:
		value = _take(_read_unsigned(1 << (tag - 0xC4)))
	else:
		_fail("0xc1 is not a type")
	return value


func _read_number(tag: int) -> Variant:
	var width := 1 << (tag & 3)
	var digits := _take(width)
	if digits.is_empty():
		return null
	digits.reverse()
	if tag <= 0xCB:
		return digits.decode_float(0) if tag == 0xCA else digits.decode_double(0)
	var filler := 0xFF if tag >= 0xD0 and digits[-1] >= 0x80 else 0
	while digits.size() < 8:
		digits.append(filler)
	var number := digits.decode_s64(0)
	if tag == 0xCF and number < 0:
		return digits.decode_u32(4) * 4294967296.0 + digits.decode_u32(0)
	return number


func _read_unsigned(width: int) -> int:
	var number := 0
	for byte in _take(width):
		number = number << 8 | byte
	return number


func _read_string(size: int) -> String:
	var bytes := _take(size)
	var text := bytes.get_string_from_ascii()
	if text.to_utf8_buffer() == bytes:
		return text
	# Godot would print an error for every bad byte.
	if _stray_byte.search(text):
		_fail("a string is not UTF-8")
		return ""
	return bytes.get_string_from_utf8()


func _read_array(count: int, depth: int) -> Array:
	var items := []
	if not _can_hold(count, depth):
		return items
	items.resize(count)
	# `args` is mostly a long row of nils.
	if count > 8 and _bytes.slice(_at, _at + count).count(0xC0) == count:
		_at += count
		return items
	for i in count:
		items[i] = _read(depth + 1)
		if _size == 0:
			break
	return items


func _read_map(count: int, depth: int) -> Dictionary:
	var map := {}
	if _can_hold(2 * count, depth):
		for i in count:
			var key: Variant = _read(depth + 1)
			map[key] = _read(depth + 1)
			if _size == 0:
				break
	return map


func _read_ext(size: int) -> Variant:
	if _at + size >= _size:
		return _fail("it ends too soon")
	var code := _bytes.decode_s8(_at)
	var data := _bytes.slice(_at + 1, _at + 1 + size)
	_at += 1 + size
	if code < 1 or code > 7 or size % ELEMENT_BYTES[code] != 0:
		return {"ext": code, "data": data}
	var column: Variant = data
	match code:
		2:
			column = data.to_int64_array()
		1:
			column = data.to_float32_array()
		6:
			column = data.to_int32_array()
		7:
			column = data.to_float64_array()
		3:
			column = PackedVector2Array(_vectors(data.to_float32_array(), 2))
		4:
			column = PackedVector3Array(_vectors(data.to_float32_array(), 3))
	return column


# Checked before anything is allocated.
func _can_hold(count: int, depth: int) -> bool:
	if depth >= MAX_DEPTH:
		_fail("it nests deeper than %d" % MAX_DEPTH)
	elif count > mini(_size - _at, _unclaimed):
		_fail("it ends too soon")
	_unclaimed -= count
	return problem.is_empty()


func _take(size: int) -> PackedByteArray:
	if size > _size - _at:
		_fail("it ends too soon")
		return PackedByteArray()
	_at += size
	return _bytes.slice(_at - size, _at)


func _fail(why: String) -> Variant:
	if problem.is_empty():
		problem = "%s (at byte %d of %d)" % [why, _at, _size]
	_size = 0
	return null


static func _vectors(floats: PackedFloat32Array, axes: int) -> Array:
	var vectors := []
	for i in range(0, floats.size(), axes):
		if axes == 2:
			vectors.append(Vector2(floats[i], floats[i + 1]))
		else:
			vectors.append(Vector3(floats[i], floats[i + 1], floats[i + 2]))
	return vectors
