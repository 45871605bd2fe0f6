package wire

import (
	"log"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	backlog = 1 << 16                // messages that a subscriber may fall behind
	linger  = 200 * time.Millisecond // for the last messages to leave
)

// Publisher is a kernel's side of the IOPub channel.
//
// zmq4's PUB socket writes to its subscribers in turn from one unbounded
// queue, so a client that stops reading would silence the others and fill the
// memory. Here each has a queue of its own, and only one that overflows it
// loses messages. Topics are left to the subscribers, which filter them anyway.
type Publisher struct {
	listener net.Listener
	key      key

	mu     sync.Mutex
	queues map[net.Conn]chan [][]byte // nil once closed
	served sync.WaitGroup
}

// Publish opens the IOPub channel.
func (c Connection) Publish() (*Publisher, error) {
	listener, err := net.Listen(c.address(c.IOPub))
	if err != nil {
		return nil, err
	}
	p := &Publisher{listener: listener, key: key(c.Key), queues: map[net.Conn]chan [][]byte{}}
	go p.accept()
	return p, nil
}

func (p *Publisher) accept() {
	for {
		conn, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		if p.queues == nil {
			_ = conn.Close()
		} else {
			queue := make(chan [][]byte, backlog)
			p.queues[conn] = queue
			p.served.Go(func() { p.serve(conn, queue) })
		}
		p.mu.Unlock()
	}
}

func (p *Publisher) serve(conn net.Conn, queue <-chan [][]byte) {
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.queues, conn)
		_ = conn.Close()
	}()
	subscriber, err := zmq4.Open(conn, null.Security(), zmq4.Pub, nil, true, nil)
	if err != nil {
		return
	}
	go func() { // Unread subscriptions would turn our close into a reset.
		for {
			if _, err := subscriber.RecvMsg(); err != nil {
				return
			}
		}
	}()
	for frames := range queue {
		if subscriber.SendMsg(zmq4.NewMsgFrom(frames...)) != nil {
			return
		}
	}
}

// Send queues a message for every subscriber, and never waits for one.
func (p *Publisher) Send(m Message) {
	m.Route = [][]byte{[]byte(m.Header.Type)} // the topic
	frames, err := p.key.encode(m)
	if err != nil {
		log.Print(err)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, queue := range p.queues {
		select {
		case queue <- frames:
		default:
		}
	}
}

// Close gives the queues a moment to empty, and closes the channel.
func (p *Publisher) Close() {
	_ = p.listener.Close()
	p.mu.Lock()
	for conn, queue := range p.queues {
		_ = conn.SetDeadline(time.Now().Add(linger))
		close(queue)
	}
	p.queues = nil
	p.mu.Unlock()
	p.served.Wait()
}
