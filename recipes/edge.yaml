# freeyolo-edge on COCO train2017. docs/model-card.md has the commands. The datasets are the originals, then the copies.
model: freeyolo-edge
backbone: mobilenetv4_conv_small.e2400_r224_in1k
freeze_stride: 0
repeats: [2, 1]
plain_repeats: [5, 1]
rare_below: 0.025
never_flip: []
size: 384
test_size: 416
rectangular: false
epochs: 49
plain_share: 0.12
final_rate: 0.01
batch: 256
lr: 0.0035
pretrained_rate: 0.6
augmentation: {mosaic: 0.8, focus: 0.8, scale: 0.45, most_enlargement: 1.15, sharpness: 0.5, noise: 8, min_visible: 0.15}
