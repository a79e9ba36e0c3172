// Package cache serves reads from memory and reports changes, by polling.
//
//	cached := cache.New(c, cache.Options{PollInterval: time.Second})
//	go cached.Start(ctx)
//	job, err := client.Jobs(cached).Get(ctx, "42")
//	w, err := cached.Watch(ctx, &types.V0044JobList{})
//
// # Freshness
//
//	Change                                                 Seen by reads
//	a write through the cache, or through its API method   at once
//	a new object, asked for by its key                     at once
//	a job's state; a job that is new or purged             within PollInterval
//	any other field of a job whose state stays the same    within ResyncInterval
//	anything about any other kind                          within PollInterval
//
// Add the time that the poll itself takes. Watchers hear of a change no later
// than one poll after reads see it. What Slurm goes on to do after a write,
// such as starting a job or freeing its nodes, comes with the polls. A state
// that lasts less than one interval may never be seen.
//
// # Guarantees
//
//   - A kind is cached from its first use. Concurrent first readers share one request.
//   - Every object returned or sent is the receiver's own.
//   - An object never goes back to an older state, however replies overtake each other.
//   - A Get that finds nothing in memory asks the server.
//   - While polls fail, reads serve the last state for MaxStaleness and then fail
//     with [client.ErrUnavailable], or [client.ErrUnauthorized] if the token is
//     refused. An outage never makes an object disappear.
//   - A call made with auth.AsUser goes to the server, and its answer is not kept.
//     The cache cannot see a token that a provider picks from the context.
//   - Before [Cache.Start], a read that finds its kind due for a poll makes that
//     poll itself. After Start has returned, every read goes to the server.
//
// Job records, resource layouts, pings and statistics are never cached. Nor are
// reads with an option that changes the answer, such as [client.Inherited].
package cache
