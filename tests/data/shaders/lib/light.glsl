struct Light {
    vec4 position;
    vec3 colour;
};

layout(set = 0, binding = 1) uniform Scene {
    mat4 mvp;
    Light lights[2];
} scene;
