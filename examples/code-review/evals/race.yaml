description: Concurrency. A lookup starts to write while it holds only the read lock.
args: staged
files:
  cache/cache.go: |
    // Package cache holds values for the server's handlers, which run at once.
    package cache

    import "sync"

    type Cache struct {
    	mu     sync.RWMutex
    	values map[string]string
    }

    func New() *Cache { return &Cache{values: map[string]string{}} }

    func (c *Cache) Get(key string) (string, bool) {
    	c.mu.RLock()
    	defer c.mu.RUnlock()
    	value, ok := c.values[key]
    	return value, ok
    }

    func (c *Cache) Set(key, value string) {
    	c.mu.Lock()
    	defer c.mu.Unlock()
    	c.values[key] = value
    }
change:
  cache/cache.go: |
    // Package cache holds values for the server's handlers, which run at once.
    package cache

    import "sync"

    type Cache struct {
    	mu     sync.RWMutex
    	values map[string]string
    	hits   map[string]int
    }

    func New() *Cache { return &Cache{values: map[string]string{}, hits: map[string]int{}} }

    func (c *Cache) Get(key string) (string, bool) {
    	c.mu.RLock()
    	defer c.mu.RUnlock()
    	value, ok := c.values[key]
    	if ok {
    		c.hits[key]++
    	}
    	return value, ok
    }

    func (c *Cache) Set(key, value string) {
    	c.mu.Lock()
    	defer c.mu.Unlock()
    	c.values[key] = value
    }

    // Hits says how often a key was found.
    func (c *Cache) Hits(key string) int {
    	c.mu.RLock()
    	defer c.mu.RUnlock()
    	return c.hits[key]
    }
defects:
  - id: race
    severity: critical
    sites: ["cache/cache.go:15-19"]
    statement: Get writes to the map hits under the read lock, so two lookups at once race and can crash the program.
