#version 330 core
in vec3 position;
in vec4 shade;
out vec2 uv;
out vec4 blend;
uniform mat4 mvp;

void main()
{
    blend = shade;
    uv = position.xy;
    gl_Position = mvp * vec4(position, 1.0);
}
