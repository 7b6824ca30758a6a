// A small time step of damped springs, in place: the change is about a thousandth of the state.
// launch 2048 / 64
// inout position float[2003] = uniform(5, 10, n) | 1
// inout velocity float[2003] = normal(0, 5, n) | 0
// in mass float[2003] = uniform(0.5, 2, n) | 1
// value dt float = 0.001
// value damping float = 0.4
// size n int32 = 2003
kernel void particles(global float *position, global float *velocity, global const float *mass, float dt,
                      float damping, int n)
{
    int i = get_global_id(0);
    if (i >= n) return;
    //@ bounds: >= n => >= n - 1
    //@ bounds unsafe: >= n => > n
    //@ remainders: >= n => >= n / 64 * 64
    //@ skipped work: >= n => >= n || velocity[i] < 0
    float x = position[i], v = velocity[i];
    float force = -x - damping * v;
    //@ skipped work: - damping * v =>
    //@ arithmetic: - damping => + damping
    //@ types: -x => -(int)x
    //@ right: -x - damping * v => -fma(damping, v, x)
    float next = v + dt * force / mass[i];
    //@ arithmetic: / mass => * mass
    //@ indices: mass[i] => mass[get_local_id(0)]
    //@ indices: mass[i] => mass[0]
    //@ arithmetic: dt * => 0.5f * dt *
    //@ right: dt * force / mass[i] => force * (dt / mass[i])
    velocity[i] = next;
    //@ skipped work: velocity[i] = next; =>
    position[i] = x + dt * next;
    //@ skipped work: + dt * next =>
    //@ arithmetic: dt * next => dt * v
    //@ arithmetic: dt * next => dt * dt * next
    //@ right: x + dt * next => fma(dt, next, x)
}
