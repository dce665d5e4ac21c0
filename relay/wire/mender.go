package wire

import (
	"bytes"
	"slices"
	"strings"
)

// A mender finds the messages in a server's output that are not one to a line:
// those behind other text, and those printed over several lines. A reply that
// can't be read becomes an error that says so. All other text is noise.
type mender struct {
	nesting
	object   []byte // the one that is still open
	prefixed bool   // other text came before it on its line
	noise    []byte
}

// mend takes a line that is no message by itself. It reports false once yield has.
func (m *mender) mend(line string, streamEnded bool, yield func(Message) bool) bool {
	var found []Message
	line = strings.ReplaceAll(strings.TrimPrefix(line, "\xff\xfe"), "\x00", "") // UTF-16 has NULs between its letters
	if last := strings.TrimSpace(stringOf(m.object)); line == "{" && !strings.HasSuffix(last, ",") && !strings.HasSuffix(last, "[") {
		m.giveUp() // a stray brace must not swallow the next reply
	}
	line += "\n"
	for at := range len(line) {
		if m.depth == 0 {
			if line[at] != '{' || !opensObject(line, at) {
				m.noise = append(m.noise, line[at])
				continue
			}
			m.prefixed = strings.TrimSpace(line[:at]) != ""
		}
		m.object = append(m.object, line[at])
		if m.step(line[at]); m.depth == 0 {
			found = append(found, m.read()...)
			m.giveUp()
		}
	}
	if found == nil {
		found = m.lastOn(line)
	}
	// An open object that began on this line, and shows its id, may never be finished.
	if m.depth > 0 && len(m.object) <= len(line) && !streamEnded {
		if broken := m.read(); broken != nil {
			found = append(found, broken...)
			m.giveUp()
		}
	}
	if len(m.object) > MaxLine {
		m.giveUp()
	}
	return !slices.ContainsFunc(found, func(msg Message) bool { return !yield(msg) })
}

// lastOn finds a reply that ends a line on which stray brackets or quotes have hidden its start.
func (m *mender) lastOn(line string) []Message {
	for _, start := range []string{`{"jsonrpc"`, `{"result"`, `{"id"`} {
		if at := strings.LastIndex(line, start); at > 0 {
			if msg := Parse(strings.TrimSpace(line[at:])); msg.Fault() == nil && msg.Method() == "" {
				m.giveUp()
				m.noise = append(bytes.TrimSuffix(m.noise, []byte(line[at:])), '\n')
				msg.src.doubtful = true
				return []Message{msg}
			}
		}
	}
	return nil
}

// wouldClose reports whether the start of a short line ends with the end of an object.
func (m *mender) wouldClose(text []byte) bool {
	if text = bytes.TrimSpace(text); len(text) >= bufferSize || !bytes.HasSuffix(text, []byte("}")) {
		return false
	}
	n := m.nesting
	for _, c := range text {
		if n.depth > 0 || c == '{' {
			n.step(c)
		}
	}
	return n.depth == 0
}

func opensObject(line string, at int) bool {
	_, first := next(line, at+1)
	return first == '"' || first == 0
}

// read returns the message that the object stands for, if any.
func (m *mender) read() []Message {
	text := string(m.object)
	msg := Parse(text)
	if msg.src.namesMethodInReply() && CheckJSON(text) == nil {
		text = string(JSON(text).Value().Without(func(key string, _ Value) bool { return key == "method" }))
		msg = Parse(text)
	}
	src := msg.src
	isReply := src.method == span{} && isID(src.slice(src.id))
	switch {
	case src.fault == nil && (isReply || !m.prefixed): // behind text, a request is most likely our own in a log
		m.object = nil
		msg = Parse(string(OneLine(text)))
		msg.src.doubtful = m.prefixed
	case isReply && (src.version != span{} || !src.others && (src.result != span{} || src.error != span{})):
		msg = Failure(msg.ID(), InternalError("The server's reply is not a valid JSON-RPC message: "+src.fault.Message+"."))
		msg.src.doubtful, msg.src.garbled = true, true
	default:
		return nil
	}
	return []Message{msg}
}

// giveUp takes the open object for noise.
func (m *mender) giveUp() {
	*m = mender{noise: append(m.noise, m.object...)}
}
