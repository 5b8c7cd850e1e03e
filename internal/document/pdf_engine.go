package document

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// EngineFolder is the name of the folder that holds the compiled engine, as machine code.
const EngineFolder = "pdf-engine"

// CompileEngine saves the engine below folder. That takes seconds and hundreds of megabytes,
// so the images and `make install` do it once, into share/mcps beside the programs' bin.
func CompileEngine(ctx context.Context, folder string) error {
	cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, EngineFolder))
	if err != nil {
		return err
	}
	pool, err := startEngine(ctx, cache)
	if err != nil {
		return err
	}
	return pool.Close()
}

// shippedFolder returns the folder with an engine that was installed with this program, or "".
func shippedFolder() string {
	program, err := os.Executable()
	if err != nil {
		return ""
	}
	folder := filepath.Join(program, "..", "..", "share", "mcps")
	if _, err := os.Stat(filepath.Join(folder, EngineFolder)); err != nil {
		return ""
	}
	return folder
}

// openEngineCache uses the first of the folders that it can, or else memory.
func openEngineCache(folders ...string) wazero.CompilationCache {
	for _, folder := range folders {
		if folder == "" {
			continue
		}
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, EngineFolder)); err == nil {
			return cache
		}
	}
	return wazero.NewCompilationCache()
}

// startEngineDespiteCache does not let a full, read-only or damaged cache keep a file from being read.
func startEngineDespiteCache(ctx context.Context, cache wazero.CompilationCache) (pdfium.Pool, error) {
	pool, err := startEngine(ctx, cache)
	if err != nil && ctx.Err() == nil {
		// What was compiled but could not be saved is still in the cache's memory.
		pool, err = startEngine(ctx, cache)
	}
	if err != nil && ctx.Err() == nil {
		pool, err = startEngine(ctx, nil)
	}
	return pool, err
}

func startEngine(ctx context.Context, cache wazero.CompilationCache) (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(ctx, min(runtime.GOMAXPROCS(0), 4)),
		MaxTotal: 1,
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCompilationCache(cache).
			WithMemoryLimitPages(engineMemory).
			WithCloseOnContextDone(true).
			WithDebugInfoEnabled(false),
	})
}
