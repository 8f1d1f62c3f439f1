#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) buffer Counts { uint total; uint each[]; };

void main()
{
    atomicAdd(total, each[gl_GlobalInvocationID.x]);
}
