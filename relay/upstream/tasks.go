package upstream

import (
	"time"

	"superargs/relay/event"
	"superargs/relay/mcp"
	"superargs/relay/wire"
)

// tasks are the calls that go on after their reply. Each holds up a drain until its result has passed.
type tasks struct {
	lock *event.Lock
	open map[string]*event.Timer // by id; nil while the task works
}

func (t *tasks) noteReply(r *mcp.Request, reply wire.Message) {
	switch {
	case r.IsTask:
		if task := mcp.ReadTask(reply.Result().Get("task")); task.ID != "" {
			if t.open == nil {
				t.open = map[string]*event.Timer{}
			}
			t.open[task.ID] = nil
			t.noteStatus(task)
		}
	case len(t.open) == 0:
	case r.Method == mcp.TaskResult:
		delete(t.open, r.Target)
	case r.ServesCallInFlight():
		t.noteStatus(mcp.ReadTask(reply.Result()))
	}
}

// noteStatus gives the client a moment to fetch a final result, which would go with the server.
func (t *tasks) noteStatus(task mcp.Task) {
	switch timer, open := t.open[task.ID]; {
	case !open || timer != nil || !task.IsFinal():
	case task.Status == "cancelled":
		delete(t.open, task.ID)
	default:
		patience := time.Second + time.Duration(min(task.PollInterval, 10_000))*time.Millisecond
		t.open[task.ID] = t.lock.After(patience, func() { delete(t.open, task.ID) })
	}
}

// dropAll returns how many were still working.
func (t *tasks) dropAll() (working int) {
	for _, timer := range t.open {
		if timer == nil {
			working++
		}
	}
	t.open = nil
	return working
}
