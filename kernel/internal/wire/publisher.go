package wire

import (
	"log"

	"github.com/go-zeromq/zmq4"
)

// Publisher is a kernel's side of the IOPub channel. It is safe for concurrent use.
type Publisher struct {
	*server
	key key
}

// Publish opens the IOPub channel. Topics are left to the subscribers, which filter them anyway.
func (c Connection) Publish() (*Publisher, error) {
	s, err := c.serve(c.IOPub, zmq4.Pub, func([]byte, [][]byte) {})
	return &Publisher{s, key(c.Key)}, err
}

// Send queues a message for every subscriber.
func (p *Publisher) Send(m Message) {
	m.Route = [][]byte{[]byte(m.Header.Type)} // the topic
	frames, err := p.key.encode(m)
	if err != nil {
		log.Print(err)
		return
	}
	p.send(nil, frames)
}
