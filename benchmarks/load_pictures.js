// Waits for every picture, those below the fold too.
(images) => Promise.all(images.map((image) => Object.assign(image, { loading: "eager" }).decode()))
