// Package client drives Slurm through slurmrestd.
//
//	c, err := client.New(client.Config{
//		Server: "http://host:6820",
//		Token:  auth.Static(os.Getenv("SLURM_JWT")),
//	})
//	if err != nil {
//		return err
//	}
//	qos, err := client.Qos(c).Update(ctx, "gpu", api.V0044Qos{Priority: api.Uint32(100)})
//
// [Client] has five verbs for every kind. An accessor such as [Qos] or [Jobs]
// gives the same verbs with types that the compiler checks.
//
// # The contract
//
// slurmrestd reports failures as 200, reads the name 007 as 7, and wipes fields
// that an update leaves out. The client puts these rules in front of it:
//
//  1. Get returns exactly the object named, or [ErrNotFound]. An outage or a bad
//     token is never ErrNotFound and never an empty list.
//  2. Create fails with [ErrAlreadyExists] where the object exists. Update and
//     Delete fail with ErrNotFound where it does not. Slurm has no
//     compare-and-swap, so two writers can still race.
//  3. Update is a merge patch: it changes what you set and keeps what you leave
//     unset. A list that is set replaces the stored one, an empty one clears it,
//     and an unlimited limit removes the limit. Fields that Slurm owns, such as
//     ids, are ignored, so Get, change, Update is safe.
//  4. Package apply makes an object equal to what you give: what you leave unset
//     returns to Slurm's default.
//  5. After Create and Update the object holds what Slurm stored. Where Slurm took
//     only part of a write, the error is [ErrPartial] and names the fields.
//  6. A call touches only the object it names. Input that Slurm would misread goes
//     by a safe route, such as by id, or is refused with [ErrInvalid] before any
//     write. A Delete that would remove or break other objects is [ErrConflict]
//     unless given [Cascade].
//  7. A write is never repeated unless it provably did not arrive. Where that is
//     unknown, the error is [ErrOutcomeUnknown].
//  8. Every object returned is the caller's own. Every client is safe for
//     concurrent use. Every call ends when its context does. No reply, however
//     broken, causes a panic.
//
// Each accessor's interface says where its kind differs. Errors are of type
// [*Error]. No error or log holds a token.
package client
