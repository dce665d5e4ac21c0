package wire

import (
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

func opensObject(line string, at int) bool {
	_, first := next(line, at+1)
	return first == '"' || first == 0
}

// read returns the message that the object stands for, if any.
func (m *mender) read() []Message {
	text := string(m.object)
	msg := Parse(text)
	src := msg.src
	isReply := src.method == span{} && isID(src.slice(src.id))
	switch {
	case src.fault == nil && (isReply || !m.prefixed): // behind text, a request is most likely our own in a log
		m.object = nil
		msg = Parse(string(OneLine(text)))
		msg.src.doubtful = m.prefixed
	case isReply && (src.version != span{} || !src.others && (src.result != span{} || src.error != span{})):
		msg = Failure(msg.ID(), InternalError("The server's reply is not a valid JSON-RPC message: "+src.fault.Message+"."))
		msg.src.doubtful = true
	default:
		return nil
	}
	return []Message{msg}
}

// giveUp takes the open object for noise.
func (m *mender) giveUp() {
	*m = mender{noise: append(m.noise, m.object...)}
}
