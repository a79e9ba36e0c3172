package auth

import "context"

type userKey struct{}

// AsUser returns a context whose calls act as the named Unix user, and see only
// what that user may. The client's token must be root's or SlurmUser's.
//
// An empty name makes the calls fail: they must not run with the token's own rights.
func AsUser(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, userKey{}, name)
}

// UserFrom returns the name given to [AsUser], for wrappers that keep state per user.
func UserFrom(ctx context.Context) (name string, ok bool) {
	name, ok = ctx.Value(userKey{}).(string)
	return name, ok
}
