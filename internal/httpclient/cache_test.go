package httpclient_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestCacheDropsTheOldestAndTheExpired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := httpclient.NewCache[int](2, time.Minute)
		held := func() (values []int) {
			for _, key := range []string{"a", "b", "c"} {
				if value, ok := cache.Get(key); ok {
					values = append(values, value)
				}
			}
			return values
		}
		cache.Put("a", 1)
		cache.Put("b", 2)
		cache.Put("b", 3)
		servetest.Equal(t, held(), []int{1, 3})
		time.Sleep(40 * time.Second)
		cache.Put("c", 4)
		servetest.Equal(t, held(), []int{3, 4})
		time.Sleep(40 * time.Second)
		servetest.Equal(t, held(), []int{4})
	})
}
