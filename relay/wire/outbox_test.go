package wire

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// narrow is a stream that takes only a few bytes without waiting.
type narrow struct{ io.Writer }

func (n narrow) TryWrite(p []byte) (int, error) { return n.Write(p[:min(len(p), 7)]) }

func TestLinesStayWholeAndInOrderWhoeverWrites(t *testing.T) {
	var written bytes.Buffer
	o := NewOutbox(func() { t.Error("no write failed") })
	o.Attach(narrow{&written})
	lineOf := func(sender, i int) string {
		return fmt.Sprint(sender, i, strings.Repeat("x", []int{0, 50, bufferSize - 9, bufferSize}[i%4]))
	}
	var senders sync.WaitGroup
	for sender, send := range []func(){o.Flush, o.Offer, func() { <-o.Emptied() }} {
		senders.Go(func() {
			for i := range 40 {
				o.Put(Parse(lineOf(sender, i)))
				send()
			}
		})
	}
	senders.Wait()
	<-o.Emptied()

	var counts [3]int
	for line := range strings.Lines(written.String()) {
		sender := int(line[0] - '0')
		require.True(t, line == lineOf(sender, counts[sender])+"\n")
		counts[sender]++
	}
	assert.Equal(t, [3]int{40, 40, 40}, counts)
}

func TestAnOutboxCopiesShortLinesAndCollectsUntilAttached(t *testing.T) {
	o, line := NewOutbox(nil), []byte("early")
	o.Put(Parse(stringOf(line)), Edit{span{0, 3}, "new"})
	clear(line)
	o.Flush()
	assert.Equal(t, len("newly\n"), o.Size())
	var written bytes.Buffer
	o.Attach(&written)
	o.Flush()
	assert.Equal(t, "newly\n", written.String())
	assert.Zero(t, o.Size())
}

// interrupted is a stream during whose first write something else happens.
type interrupted struct {
	bytes.Buffer
	meanwhile func()
}

func (w *interrupted) Write(p []byte) (int, error) {
	if w.Len() == 0 {
		w.meanwhile()
	}
	return w.Buffer.Write(p)
}

func TestAWriterAlsoTakesWhatIsAddedMeanwhile(t *testing.T) {
	o := NewOutbox(nil)
	stream := &interrupted{meanwhile: func() {
		o.Put(Parse("b"))
		o.Offer()
	}}
	o.Attach(stream)
	o.Put(Parse("a"))
	o.Flush()
	assert.Equal(t, "a\nb\n", stream.String())
}

func TestOfferDoesNotWaitAndAFailedWriteDiscardsAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failed := make(chan struct{})
		o := NewOutbox(func() { close(failed) })
		unread, pipe := io.Pipe()
		o.Attach(pipe)
		o.Put(Parse("a"))
		o.Offer()
		time.Sleep(time.Hour)
		assert.Equal(t, time.Hour, o.Waited())

		require.NoError(t, unread.Close())
		<-failed
		o.Put(Parse("b"))
		o.Put(Parse(filler + "c"))
		assert.Zero(t, o.Size())
	})
}

func TestUnreadStderrIsDroppedAndCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stderr, pipe := io.Pipe()
		log, began := NewLog(pipe), time.Now()
		const sent = 100 * bufferSize
		for range sent / bufferSize {
			_, _ = io.WriteString(log, filler)
		}
		assert.Equal(t, logPatience, time.Since(began), "it waits for the reader only once")

		kept := log.out.Size()
		assert.LessOrEqual(t, kept, maxLogBacklog+bufferSize)
		_, err := io.CopyN(io.Discard, stderr, int64(kept))
		require.NoError(t, err)
		synctest.Wait()
		go func() {
			log.Flush()
			_ = pipe.Close()
		}()
		rest, _ := io.ReadAll(stderr)
		assert.Equal(t, fmt.Sprintf("\nsuperargs: dropped %d bytes of stderr that nobody read\n", sent-kept), string(rest))
	})
}

func TestASlowReaderOfStderrLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stderr, pipe := io.Pipe()
		log := NewLog(pipe)
		go func() {
			for range 40 {
				_, _ = io.WriteString(log, filler+"\n")
			}
			log.Printf("the %s", "end")
		}()
		lines := bufio.NewReader(stderr)
		for i := range 40 {
			time.Sleep(logPatience / 4)
			line, _ := lines.ReadString('\n')
			require.True(t, line == filler+"\n", "line %d", i)
		}
		line, _ := lines.ReadString('\n')
		assert.Equal(t, "superargs: the end\n", line)
	})
}
