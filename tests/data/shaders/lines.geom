#version 330
layout(triangles) in;
layout(line_strip, max_vertices = 3) out;
in vec3 normal[];
in vec3 shade[];
out vec3 colour;

void main()
{
    for (int i = 0; i < 3; i++) {
        colour = shade[i] * normal[i];
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
}
