package wire

import (
	"strconv"
	"strings"
)

// An ID is a request's id as it is spelled. jsonrpc2's own type can't hold -1 or 2^64.
type ID string

// A Key is the same for all the ways in which a peer may write an id back: "\u0061"
// as "a", 7 as "7", and a number past 2^53 rounded.
type Key string

const exactDigits = 15

func isID(raw string) bool { return raw != "" && (raw[0] == '"' || raw[0] == '-' || raw[0]-'0' <= 9) }

// Key returns the id's key.
func (id ID) Key() Key {
	text, isString := string(id), strings.HasPrefix(string(id), `"`)
	if isString {
		text = unquote(text)
	}
	digitsOnly := true
	for i := range len(text) {
		digitsOnly = digitsOnly && text[i]-'0' <= 9
	}
	if digitsOnly && len(text) <= exactDigits || isString && !digitsOnly {
		return Key(text)
	}
	number, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity, which will do
	if number == 0 {
		return "0" // also for -0
	}
	return Key(strconv.FormatFloat(number, 'f', -1, 64))
}

// MayBeRounded reports whether a neighbouring id could have the same key.
func (id ID) MayBeRounded() bool {
	return len(id) > exactDigits && strings.Trim(string(id), `"0123456789.-+eE`) == ""
}
