package wire

import (
	"iter"
	"log"

	"github.com/go-zeromq/zmq4"
)

// Router is a kernel's side of a channel of requests and replies. It is safe for concurrent use.
type Router struct {
	*server
	key     key
	arrived chan [][]byte // each led by its sender's identity
	closed  chan struct{}
}

// Listen opens a kernel's side of a channel.
func (c Connection) Listen(port int) (r *Router, err error) {
	r = &Router{key: key(c.Key), arrived: make(chan [][]byte), closed: make(chan struct{})}
	r.server, err = c.serve(port, zmq4.Router, func(identity []byte, frames [][]byte) {
		select {
		case r.arrived <- append([][]byte{identity}, frames...):
		case <-r.closed:
		}
	})
	return r, err
}

// Send queues a message for the client that its route leads to, if that is still there.
func (r *Router) Send(m Message) {
	frames, err := r.key.encode(m)
	if err != nil {
		log.Print(err)
		return
	}
	r.send(frames[0], frames[1:])
}

func (r *Router) next() (frames [][]byte, ok bool) {
	select {
	case frames = <-r.arrived:
		return frames, true
	case <-r.closed:
		return nil, false
	}
}

// Messages yields what arrives until the channel closes, leaving out all that
// is malformed or wrongly signed.
func (r *Router) Messages() iter.Seq[Message] { return r.key.messages(r.next) }

// Echo sends back whatever arrives until the channel closes: the heartbeat.
func (r *Router) Echo() {
	for ping, ok := r.next(); ok; ping, ok = r.next() {
		r.send(ping[0], ping[1:])
	}
}

// Close gives the last replies a moment to leave, and closes the channel.
func (r *Router) Close() {
	close(r.closed)
	r.server.Close()
}
