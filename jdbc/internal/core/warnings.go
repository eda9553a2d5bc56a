package core

import (
	"context"
	"errors"
	"sync"
)

// warnings holds those of a job's warnings that its client has not been given.
type warnings struct {
	mu       sync.Mutex
	messages []string
}

// warn logs a warning of the cursor's job, and keeps it for the client.
func (c *Cursor) warn(message string) {
	const most = 64
	c.server.config.Logger.Warn(message)
	c.warnings.mu.Lock()
	defer c.warnings.mu.Unlock()
	if len(c.warnings.messages) < most {
		c.warnings.messages = append(c.warnings.messages, message)
	}
}

// Warnings returns what the job has warned of since the last call, as a client may see it.
func (c *Cursor) Warnings() []string {
	c.warnings.mu.Lock()
	messages := c.warnings.messages
	c.warnings.messages = nil
	c.warnings.mu.Unlock()
	for i, message := range messages {
		messages[i] = c.server.public(context.Background(), errors.New(message)).Error()
	}
	return messages
}
