package httpclient

import (
	"slices"
	"sync"
	"time"
)

// A Cache keeps a few answers for a while, so that a repeat costs no request.
// It is safe for concurrent use.
type Cache[V any] struct {
	most int
	life time.Duration

	mu      sync.Mutex
	entries []cached[V] // oldest first
}

type cached[V any] struct {
	key     string
	value   V
	expires time.Time
}

// NewCache returns a Cache of at most the given number of values.
func NewCache[V any](most int, life time.Duration) *Cache[V] {
	return &Cache[V]{most: most, life: life}
}

// Get returns the value under key, unless it is too old.
func (c *Cache[V]) Get(key string) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.key == key && time.Now().Before(e.expires) {
			return e.value, true
		}
	}
	return value, false
}

// Put stores a value, dropping the oldest if the cache is full.
func (c *Cache[V]) Put(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	c.entries = slices.DeleteFunc(c.entries, func(e cached[V]) bool { return e.key == key || now.After(e.expires) })
	if len(c.entries) == c.most {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	c.entries = append(c.entries, cached[V]{key, value, now.Add(c.life)})
}
