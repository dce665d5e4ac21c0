package wire

import "strings"

const maxFrame = 256

// A frame is the last sound line less its id and its params or result. A peer writes
// one message much like the next, so a line that fits needs only those two checked.
type frame struct {
	text    []byte // the pieces around the holes, and the line break; empty if there is no frame
	holes   []hole
	method  string
	request bool
}

type hole struct {
	at   int // in the frame's text
	isID bool
}

// learn takes the frame of src, whose line had this ending.
func (f *frame) learn(src *source, ending string) {
	body := src.result
	if f.request = src.method != (span{}); f.request {
		body = src.params
	}
	f.text, f.holes = f.text[:0], f.holes[:0]
	rest := len(src.text) - int(body.end-body.start) - int(src.id.end-src.id.start)
	if src.fault != nil || rest > maxFrame || src.error != (span{}) || f.request && src.result != (span{}) || !f.request && src.params != (span{}) {
		return
	}
	order, from := [2]span{src.id, body}, int32(0)
	if body.start < src.id.start {
		order = [2]span{body, src.id}
	}
	for _, at := range order {
		if at != (span{}) {
			f.text, from = append(f.text, src.text[from:at.start]...), at.end
			f.holes = append(f.holes, hole{len(f.text), at == src.id})
		}
	}
	f.text, f.method = append(append(f.text, src.text[from:]...), ending...), src.methodName
}

// fit parses the first line of text into src, and returns its length with its ending. That is 0 if it doesn't fit.
func (f *frame) fit(src *source, text string) int {
	if len(f.text) == 0 {
		return 0
	}
	s, pieces, from, at := src.scanner(text, lineSpaces), stringOf(f.text), 0, 0
	for _, h := range f.holes {
		if !strings.HasPrefix(text[at:], pieces[from:h.at]) {
			return 0
		}
		start := at + h.at - from
		if c := peek(text, start); h.isID && !isID(text[start:]) || !h.isID && c != '{' {
			return 0
		}
		if from = h.at; len(f.holes) == 1 { // a notification's members are rarely looked up
			at = s.value(start, 1)
		} else {
			at = src.value(&s, start, 1)
		}
		switch {
		case h.isID:
			src.id = spanOf(start, at)
		case f.request:
			src.params = spanOf(start, at)
		default:
			src.result = spanOf(start, at)
		}
	}
	if at += len(pieces) - from; at > MaxLine || !strings.HasPrefix(text[at-len(pieces)+from:], pieces[from:]) {
		return 0
	}
	src.text, src.methodName = strings.TrimSuffix(text[:at-1], "\r"), f.method
	return at
}
